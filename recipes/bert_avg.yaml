# graphtext run misl_ohsumed --variant bert_avg
# A baseline: the mean of a frozen BERT's last layer, under a linear head.

text: {annotator: tokeniser}

graphs:
  sentences:
    model: google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594
    pooling: mean

model: {graph: sentences}
head: {scale: 10}

losses:
  cross_entropy: {}

solver: {lr: 3e-3, batch_size: 1024, epochs: 500, validate_every: 10}
