# The default recipe on the parts in toy.py, with word vectors for the sentence encoders.
extends: default
text: {vectors: hashed}
graphs:
  words: bag_of_words
  topics: {width: 8}
model:
  branches:
    meaning: null
    words: {graph: words, readout: {type: tfidf, length: 0.6}}
  encoder: {neighbours: 5}
variants:
  multilingual: null
