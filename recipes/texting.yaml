# graphtext run textgsl_mr --variant texting
# A baseline: TextING (Zhang et al., 2020), a gated graph network on each text's distinct words.

text: {annotator: tokeniser}

graphs:
  tokens:
    distinct: true
    edges:
      cooccurrence: {window: 3}

model:
  graph: tokens
  stem: {type: projection, width: 96, dropout: 0.5}
  encoder: {type: gru_propagation, steps: 2}
  readout: attention

head: {dropout: 0.5}

losses:
  cross_entropy: {}

solver: {lr: 5e-3, schedule: one_cycle, batch_size: 64, epochs: 20}
