text:
  annotator: {type: tokeniser}
  vectors: {type: hashed}
  language: en
graphs:
  topics: {type: topics, width: 8, length: 0.5}
  words: {type: bag_of_words, min_texts: 2, content_only: true}
model:
  branches:
    topics: {graph: topics}
    words:
      graph: words
      readout: {type: tfidf, length: 0.6}
  fusion: {type: first_or_all}
  encoder:
    type: document_graph
    neighbours: 5
    own: [0.6, 0.35, 1.0]
    rank: 4
head: {dropout: 0.0, scale: 1.0}
solver:
  type: linear
  penalties: [0.3, 1.0, 3.0]
  shrinkages: [0.3, 0.6, 0.85]
  names: [0.0, 3.0, 10.0]
  shift: true
  self_training: 800.0
  max_unlabelled: 20000
seeds: 5
