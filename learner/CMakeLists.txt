deguv_library(learner
  SOURCES agent.cc auxiliary.cc checkpoint.cc curves.cc device_replay.cc learner.cc monitor.cc
          optimiser.cc overlays.cc pacer.cc self_check.cc service.cc sizing.cc
  USES deguv_media deguv_policy deguv_replay)
deguv_use_torch_header(deguv_learner)
