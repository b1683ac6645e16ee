deguv_library(learner
  SOURCES agent.cc augmentations.cc checkpoint.cc curves.cc device_replay.cc learner.cc lookout.cc
          mask_prior.cc monitor.cc optimiser.cc overlays.cc self_check.cc sizing.cc snapshots.cc start_from.cc viewer.cc
  USES deguv_media deguv_pacing deguv_policy)
deguv_use_torch_header(deguv_learner)
deguv_parts(learner losses)

# The part that needs no LibTorch, and compiles sooner without it.
deguv_library(pacing
  SOURCES diagnosis.cc lockstep_schedule.cc paced_schedule.cc pacer.cc service.cc
  USES deguv_replay)
