# graphtext run misl_demo
# MISL on the bundled policy sample. The sample is synthetic and model-labelled, so its scores say
# nothing about real text. The one download is spaCy's en_core_web_lg.
extends: misl

data:
  dataset: policy_sample
  split: {type: per_class, train: 10, validation: 10}
  protocol: transductive

graphs:
  entities: {linker: mentions}

augmenters:
  back_translation: null

solver: {epochs: 100}
seeds: 3

variants:
  as_published: null
  inductive: {data.protocol: inductive}
