# pip install plugins/example && graphtext run plugins/recipes/textgsl_example.yaml --study plugin
# On real abstracts, whose words repeat: --set 'data={dataset: ohsumed, split: standard}'
extends: textgsl

data:
  dataset: policy_sample
  split: {type: per_class, train: 30, validation: 10}

variants:
  repetition: {graphs.tokens.edges.repetition: {}}

studies:
  plugin: [repetition]
