# graphtext run recipes/textgsl_ohsumed.yaml
extends: textgsl

data: {dataset: ohsumed, split: standard}

baselines:                                            # Its defaults underfit these long texts.
  texting: {model.stem.dropout: 0.3, head.dropout: 0.3, head.scale: 3, solver.batch_size: 32}
