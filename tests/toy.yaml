# MISL on the parts in toy.py.
extends: misl
data:
  dataset: topics
  split: {type: per_class, train: 8, validation: 8}
  protocol: transductive
text: {annotator: spaces, vectors: hashed}
graphs:
  entities: {linker: mentions, max_share: 1}
augmenters:
  back_translation: null
solver: {epochs: 20, validate_every: 2, unlabelled: 16}
seeds: 2
variants:
  as_published: null
  inductive: {data.protocol: inductive}
