text:
  annotator: {type: tokeniser}
  vectors: {type: hashed}
  language: en
graphs:
  words: {type: words, window: 1, min_texts: 2, content_only: true}
  topics: {type: topics, width: 8, length: 0.5}
model:
  branches:
    words:
      graph: words
      readout: {type: tfidf, length: 0.6}
    topics: {graph: topics}
  fusion: {type: concat}
  encoder:
    type: document_graph
    neighbours: 5
    own: [0.6, 0.35, 1.0]
    rank: 4
head: {dropout: 0.0, scale: 1.0}
solver:
  type: linear
  penalties: [0.3, 1.0, 3.0]
  names: [0.0, 0.3, 0.6]
  shift: true
  self_training: 100.0
  max_unlabelled: 20000
seeds: 5
