# graphtext run textgsl_gammas --study gammas
# TextGSL's Figure 3: the learned weight of each type of edge, by data set. `full` is R8.
extends: textgsl_r8

seeds: 1

baselines:
  textgsl_r52: {data.dataset: r52}
  textgsl_mr: {data.dataset: mr}
  textgsl_ohsumed: {data.dataset: ohsumed}
  textgsl_20ng: {data.dataset: 20ng}

studies:
  gammas: [textgsl_r52, textgsl_mr, textgsl_ohsumed, textgsl_20ng]
