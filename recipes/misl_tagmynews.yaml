# graphtext run recipes/misl_tagmynews.yaml
# MISL on TagMyNews titles, with 20 training labels a class.
extends: misl

data:
  dataset: tagmynews
  split: {type: per_class, train: 20, validation: 20}
  protocol: transductive

augmenters:
  back_translation: {rate: 0.01}

losses:
  neighborhood: {weight: 1}
  sample_invariant: {weight: 1}

variants:
  inductive: {data.protocol: inductive}
