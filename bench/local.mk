check_PROGRAMS += bench/layer-latency
bench_layer_latency_LDADD = client/libgpuc.la
EXTRA_DIST += bench/layer.sh
EXTRA_DIST += bench/recordings.sh
