# graphtext run misl_ohsumed --variant pte
# A baseline: predictive text embedding (Tang, Qu and Mei, 2015), under a linear head.

text: {annotator: tokeniser}

graphs:
  pte: {type: predictive_embedding, width: 100, window: 5}

model: {graph: pte}
head: {scale: 4}

losses:
  cross_entropy: {}

solver: {lr: 1e-2, batch_size: 1024, epochs: 300, validate_every: 5}
