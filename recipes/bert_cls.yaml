# graphtext run misl_ohsumed --variant bert_cls
# A baseline: a frozen BERT's vector for its [CLS] token, under a linear head.
extends: bert_avg

graphs:
  sentences: {pooling: cls}
