# graphtext train policies.xlsx --out model --recipe accurate
# The default recipe with MPNet in MiniLM's place. It takes several times as long.

extends: default

graphs:
  sentences:
    model:
      - {model: intfloat/e5-small-v2@ffb93f3bd4047442299a41ebb6fa998a38507c52, prompt: "query: "}
      - sentence-transformers/all-mpnet-base-v2@e8c3b32edf5434bc2275fc9bab85f82640a19130
