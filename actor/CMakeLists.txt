deguv_library(actor
  SOURCES actor.cc evaluation.cc evaluator.cc game.cc learner_client.cc mask_tally.cc player.cc
          showcase.cc
  USES deguv_media deguv_policy deguv_replay deguv_serving deguv_sim)
deguv_use_torch_header(deguv_actor)
