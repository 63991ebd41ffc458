# GitHub has `concurrency.queue`, which actionlint 1.7.12 does not know.
paths:
  "**/deploy.yml":
    ignore: ['unexpected key "queue" for "concurrency" section']
