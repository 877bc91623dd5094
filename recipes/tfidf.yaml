# graphtext run misl_ohsumed --variant tfidf
# A baseline: logistic regression on TF-IDF, with its weights as a product of two matrices.

text: {annotator: tokeniser}

graphs:
  words: bag_of_words

model: {graph: words, encoder: {type: term_vectors, width: 64}, readout: unit_tfidf}
head: {dropout: 0.8}

losses:
  cross_entropy: {}

solver: {lr: 1e-2, batch_size: 1024, epochs: 200, validate_every: 2, patience: 40}
