# graphtext run recipes/mixed.yaml
# MISL's corpus graphs, augmentations and losses, with TextGSL's gated GNN on each text as one more view.
extends: misl_ohsumed

graphs:
  tokens:
    edges: {cooccurrence: {}, syntax: {}, semantic: {}}

model:
  branches:
    structure:
      graph: tokens
      stem: {type: projection, dropout: 0.4}
      encoder: gated
      readout: {type: tfidf, length: 0.5}

solver: {batch_tokens: 16384}

variants:
  as_published: null
