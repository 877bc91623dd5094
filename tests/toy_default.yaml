# The default recipe on the parts in toy.py, with no sentence encoder.
extends: default
text: {vectors: hashed}
graphs:
  topics: {width: 8}
model:
  branches: {meaning: null}
  encoder: {neighbours: 5}
variants:
  multilingual: null
