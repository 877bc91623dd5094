text:
  annotator: {type: spaces}
  vectors: {type: hashed}
  language: en
graphs:
  words: {type: words, window: 5, min_texts: 2, content_only: true}
  tags: {type: tags, window: 5}
  entities:
    type: entities
    linker: {type: mentions}
    neighbours: 10
    min_texts: 2
    max_share: 1.0
model:
  branches:
    statistical:
      graph: words
      encoder: {type: gcn, width: 4, layers: 2, keep: 0.5, learned: 10.0}
      readout: {type: tfidf, length: 1.0}
    linguistic:
      graph: tags
      encoder: {type: gcn, width: 4, layers: 2, keep: 0.5, learned: 0.0}
      readout: {type: tfidf, length: 0.3}
    knowledge:
      graph: entities
      encoder: {type: gcn, width: 4, layers: 2, keep: 0.5, learned: 0.0}
      readout: {type: tfidf, length: 0.3}
  fusion: {type: concat}
head: {dropout: 0.5, scale: 4.0}
augmenters:
  deletion: {type: deletion, rate: 0.3}
  synonyms: {type: synonyms, rate: 0.3, neighbours: 5, min_cosine: 0.5}
losses:
  hard_aware: {type: hard_aware, weight: 1.0, tau: 1.0}
  neighborhood: {type: neighborhood, weight: 1.0, width: 128, k: 1, temperature: 0.5}
  sample_invariant: {type: sample_invariant, weight: 1.0, width: 128, scale: 5.0}
solver: {type: gradient, optimiser: adam, lr: 0.002, schedule: constant, weight_decay: 0.0001, clip: null,
  adversarial: 0.0, epochs: 20, batch_size: 1024, batch_tokens: 8192, unlabelled: 16, copies: 4, monitor: accuracy,
  validate_every: 2, patience: null}
seeds: 2
