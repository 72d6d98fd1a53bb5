repo:
  namespace: lqcd
  api: v2.0
