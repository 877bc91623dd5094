# graphtext run recipes/misl_ohsumed.yaml
# MISL on Ohsumed titles, with 460 training labels.
extends: misl

data:
  dataset: ohsumed_titles
  split: {type: proportional, train: 460, validation: 460}
  protocol: transductive

augmenters:
  back_translation: {rate: 0.03}

losses:
  neighborhood: {weight: 1}
  sample_invariant: {weight: 1}

variants:
  inductive: {data.protocol: inductive}
