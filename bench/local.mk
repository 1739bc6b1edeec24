check_PROGRAMS += bench/layer-latency
bench_layer_latency_LDADD = client/libgpuc.la
if HAVE_WORKLOAD
check_PROGRAMS += bench/layer-thread
endif
bench_layer_thread_LDADD = tests/programs/libworkload.la
EXTRA_DIST += bench/contenders.bash bench/layer.sh bench/layer-idle.sh bench/layer-memory.sh \
	bench/layer-thread.sh
EXTRA_DIST += bench/recordings.sh
check_PROGRAMS += bench/sensor-load
bench_sensor_load_LDADD = client/libgpuc.la
EXTRA_DIST += bench/sensors.sh

check_PROGRAMS += bench/delivery bench/scheduler
bench_delivery_SOURCES = bench/delivery.c bench/measure.h
bench_delivery_LDADD = client/libgpuc.la protocol/libprotocol.la
bench_scheduler_LDADD = $(CORE_LIBS)
if HAVE_PCP
check_PROGRAMS += bench/pmcd-clients
bench_pmcd_clients_LDADD = $(PCP_LIBS)
endif
EXTRA_DIST += bench/daemon.sh bench/run

check_PROGRAMS += bench/requests
bench_requests_LDADD = client/libgpuc.la
EXTRA_DIST += bench/requests.sh bench/nvidia.sh bench/lib.sh

check_PROGRAMS += bench/library
bench_library_LDADD = client/libgpuc.la
EXTRA_DIST += bench/library.sh

check_PROGRAMS += bench/bus-calls
bench_bus_calls_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS)
bench_bus_calls_LDADD = $(SYSTEMD_LIBS)
EXTRA_DIST += bench/bus.sh
check_PROGRAMS += bench/amd
bench_amd_LDADD = counters/libcounters.la protocol/libprotocol.la -lm
EXTRA_DIST += bench/amd.sh

check_PROGRAMS += bench/regions
bench_regions_LDADD = tests/regions/libstub.la
EXTRA_DIST += bench/regions.sh
