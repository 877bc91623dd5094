# graphtext run plugins/recipes/few_labels.yaml --plugin plugins/few_labels.py --study plugin
extends: misl_demo

variants:
  gated_concat: {model.fusion: gated_concat}
  contrastive: {losses.supervised_contrastive: {weight: 0.5}}

studies:
  plugin: [gated_concat, contrastive]
