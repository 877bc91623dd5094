# graphtext train policies.xlsx --out model
# A frozen sentence encoder and two views of the words, smoothed over a graph of the corpus's texts,
# under a linear head. docs/default.md explains each part.

text:
  annotator: tokeniser
  vectors: {type: spacy, pipeline: en_core_web_lg}

graphs:
  sentences: {model: sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41}
  words: bag_of_words
  topics: {width: 256, length: 0.5}

model:
  branches:
    meaning: {graph: sentences}
    words: {graph: words, readout: {type: tfidf, length: 0.6}}
    topics: {graph: topics}
  fusion: concat
  encoder: {type: document_graph, neighbours: 20, own: [0.6, 0.35, 1]}

solver: linear

variants:
  multilingual:                                       # `train` takes this when the texts are not English
    graphs.sentences.model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42
    model.branches.words: null
  no_document_graph: {model.encoder.own: [1]}
