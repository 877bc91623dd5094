# TextGSL on the parts in toy.py.
extends: textgsl
data:
  dataset: topics
  split: {type: per_class, train: 8, validation: 8}
text: {annotator: spaces, vectors: hashed}
graphs:
  tokens: {lsa: 8}
model:
  stem: {width: 37, dropout: 0.1}
solver: {epochs: 12, batch_size: 8}
