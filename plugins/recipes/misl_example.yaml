# pip install plugins/example && graphtext run plugins/recipes/misl_example.yaml --study plugin
extends: misl_demo

variants:
  topics:
    graphs.topics: word_clusters
    model.branches.topical:
      graph: topics
      encoder: {type: gcn, keep: 0.5}
      readout: {type: tfidf, length: 0.5}
  sage: {model.branches.statistical.encoder: sage}

studies:
  plugin: [topics, sage]
