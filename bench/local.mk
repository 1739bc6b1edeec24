check_PROGRAMS += bench/layer-latency
bench_layer_latency_LDADD = client/libgpuc.la
EXTRA_DIST += bench/layer.sh
EXTRA_DIST += bench/recordings.sh
check_PROGRAMS += bench/sensor-load
bench_sensor_load_LDADD = client/libgpuc.la
EXTRA_DIST += bench/sensors.sh
