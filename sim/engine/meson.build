# The link models. NAME is defined in transport_NAME.c, and a run uses the first one that applies to it.
transport_models = [
  'flow',
  'one_port',
  'all_ports',
]

transport_list = ''
foreach name : transport_models
  core_sources += files('transport_@0@.c'.format(name))
  transport_list += ' X(cs_transport_@0@)'.format(name)
endforeach
configure_file(output: 'transport_list.h', configuration: {'CS_TRANSPORT_MODELS(X)': transport_list})

core_sources += files(
  'clock.c',
  'clock_selection.c',
  'engine.c',
  'event_order.c',
  'event_queue.c',
  'max_min_solver.c',
  'protocols.c',
  'rank_diagnosis.c',
  'rank_inbox.c',
  'rank_lanes.c',
  'rank_matching.c',
  'rank_messages.c',
  'rank_posting.c',
  'rank_wildcards.c',
  'ranks.c',
  'transport_busy_links.c',
  'transport_factory.c',
  'transport_flow_progress.c',
  'transport_queueing.c',
)
