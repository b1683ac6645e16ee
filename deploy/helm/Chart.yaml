apiVersion: v2
name: deguv
description: A learner, its replay shards, actors and an evaluator
type: application
version: 0.2.0
