text:
  annotator: {type: spaces}
  vectors: {type: hashed}
  language: en
graphs:
  tokens:
    type: tokens
    edges:
      cooccurrence: {type: cooccurrence, window: 3}
      syntax: {type: syntax}
      semantic: {type: semantic, neighbours: 2, threshold: 0.4}
    content_only: true
    max_tokens: 512
    lsa: 8
    min_texts: 2
    distinct: false
model:
  graph: tokens
  stem: {type: projection, width: 6, dropout: 0.1, word_dropout: 0.15, learned: 3.0}
  branches:
    sequence:
      encoder: {type: transformer, layers: 1, heads: 4, expansion: 2, positions: 0.1, dropout: 0.0}
    structure:
      encoder: {type: gated, steps: 2}
  fusion: {type: bigru, hidden: 48, dropout: 0.2}
  readout: {type: attention}
head: {dropout: 0.3, scale: 3.0}
losses:
  cross_entropy: {type: cross_entropy, weight: 1.0, smoothing: 0.1}
solver: {type: gradient, optimiser: adamw, lr: 0.004, schedule: one_cycle, weight_decay: 0.01, clip: 1.0,
  adversarial: 0.2, epochs: 12, batch_size: 8, batch_tokens: 8192, unlabelled: 0, copies: 4, monitor: accuracy,
  validate_every: 1, patience: null}
seeds: 3
