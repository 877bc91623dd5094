# graphtext run misl_ohsumed --variant lstm
# A baseline: a bidirectional LSTM over word vectors.

text: {annotator: tokeniser}

graphs:
  tokens: {edges: {}, content_only: false}

model:
  graph: tokens
  stem: {type: projection, width: 128, dropout: 0.5}
  encoder: {type: lstm, hidden: 128}
  readout: mean

head: {dropout: 0.5, scale: 3}

losses:
  cross_entropy: {}

solver: {lr: 3e-3, batch_size: 32, epochs: 40, patience: 10}
