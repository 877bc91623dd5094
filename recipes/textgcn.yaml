# graphtext run textgsl_mr --variant textgcn
# A baseline: TextGCN (Yao, Mao and Luo, 2019). Its paper's protocol is transductive.

text: {annotator: tokeniser}

graphs:
  corpus: {type: word_texts, window: 20}

model:
  graph: corpus
  encoder: {type: term_vectors, width: 200}
  readout: {type: two_convolutions, dropout: 0.5}

losses:
  cross_entropy: {}

solver: {lr: 2e-2, batch_size: null, epochs: 200, patience: 30}
