/* SPDX-License-Identifier: MIT */
#include "daemon/probes/drm/amd-metrics.h"

#define HEADER_SIZE 4
#define FIRST_ATTRIBUTE 8 /* after the header and their count */
#define TAG_SIZE 8
#define OPTION_TOTAL (1U << 31) /* beside the quirks: a throttle is read as a running total */
#define LOWEST_MILLIWATTS 250   /* no socket draws less, nor as many watts */

/* Of indep_throttle_status. */
#define POWER_BITS UINT64_C(0x00000000ffffffff)
#define THERMAL_BITS UINT64_C(0x0000ffff00000000)
#define HOTSPOT_BIT (UINT64_C(1) << 36)
#define HOT_CENTIDEGREES 9000

/* Versions that only add fields at the end share a layout. */
enum layout {
	V1_0,
	V1_1,
	V1_4,
	V1_5,
	V1_6,
	V1_7,
	V2_0,
	V2_1,
	V3_0,
	LAYOUT_COUNT,
	ATTRIBUTES = LAYOUT_COUNT, /* no fixed layout: a tag comes before each field */
};

static const struct version {
	uint16_t number, size;
	enum layout layout;
} versions[] = {
	{ METRICS_VERSION(1, 0), 80, V1_0 },   { METRICS_VERSION(1, 1), 96, V1_1 },
	{ METRICS_VERSION(1, 2), 104, V1_1 },  { METRICS_VERSION(1, 3), 120, V1_1 },
	{ METRICS_VERSION(1, 4), 288, V1_4 },  { METRICS_VERSION(1, 5), 360, V1_5 },
	{ METRICS_VERSION(1, 6), 1664, V1_6 }, { METRICS_VERSION(1, 7), 2208, V1_7 },
	{ METRICS_VERSION(1, 8), 3872, V1_7 }, { METRICS_VERSION(1, 9), 0, ATTRIBUTES },
	{ METRICS_VERSION(2, 0), 120, V2_0 },  { METRICS_VERSION(2, 1), 120, V2_1 },
	{ METRICS_VERSION(2, 2), 128, V2_1 },  { METRICS_VERSION(2, 3), 152, V2_1 },
	{ METRICS_VERSION(2, 4), 168, V2_1 },  { METRICS_VERSION(3, 0), 264, V3_0 },
};

enum kind {
	HEAT,
	LOAD,
	POWER,
	LIMIT,
	CLOCK,
	VOLTS,
	AMPS,
	FAN,
	LANES,
	LINK,
	RATE,
	COUNT,
	MASK,
	TIME,
	FILTER
};

/* Fields are first brought to these units, which are the finest that any version uses. */
static const struct {
	uint8_t width;
	const char *description;
	struct format format;
} kinds[] = {
	[HEAT] = { 2, "Temperature", { GPUC_UNIT_KELVIN, .per = 100, .is_celsius = true } },
	[LOAD] = { 2, "Load", { GPUC_UNIT_PERCENTAGE, .per = 100 } },
	[POWER] = { 2, "Power", { GPUC_UNIT_WATTS, .per = 1e3 } },
	[LIMIT] = { 2, "Power limit", { GPUC_UNIT_WATTS, .per = 1e3 } },
	[CLOCK] = { 2, "Clock", { GPUC_UNIT_HERTZ, .times = 1e6 } },
	[VOLTS] = { 2, "Voltage", { GPUC_UNIT_VOLTS, .per = 1e3 } },
	[AMPS] = { 2, "Current", { GPUC_UNIT_AMPS, .per = 1e3 } },
	[FAN] = { 2, "Fan speed", { .unit = GPUC_UNIT_RPM } },
	[LANES] = { 2, "Link width", { GPUC_UNIT_GENERIC, .zero_is_none = true } },
	[LINK] = { 2, "Link speed", { GPUC_UNIT_HERTZ, .times = 1e8, .zero_is_none = true } },
	[RATE] = { 2, "Bandwidth", { GPUC_UNIT_BYTES_PER_SECOND, .times = 1e6 } },
	[COUNT] = { 4, "Raw total or bits", { .unit = GPUC_UNIT_GENERIC } },
	[MASK] = { 8, "Raw bits", { .unit = GPUC_UNIT_GENERIC } },
	[TIME] = { 8, "Time of the reading", { .unit = GPUC_UNIT_NANOSECONDS } },
	[FILTER] = { 4, "Time constant of averages", { GPUC_UNIT_NANOSECONDS, .times = 1e3 } },
};

#define OWN NOT_COMMON
#define HOTSPOT GPU_TEMPERATURE_HOTSPOT
#define ID(number) ((number) + 1)

static const struct field {
	const char *name;
	enum kind kind;
	enum common quantity;
	uint16_t offsets[LAYOUT_COUNT]; /* 0 where it is absent */
	uint16_t id;                    /* among attributes; likewise */
} fields[] = {
	/* clang-format off */
	/*                                                    1.0  1.1  1.4  1.5  1.6  1.7  2.0  2.1  3.0      1.9 */
	{ "temperature_edge", HEAT, GPU_TEMPERATURE,        {  16,   4,   0,   0,   0,   0,   0,   0,   0 } },
	{ "temperature_gfx", HEAT, GPU_TEMPERATURE,         {   0,   0,   0,   0,   0,   0,  16,   4,   4 } },
	{ "temperature_hotspot", HEAT, HOTSPOT,             {  18,   6,   4,   4,   4,   4,   0,   0,   0 }, ID(0) },
	{ "temperature_mem", HEAT, MEMORY_TEMPERATURE,      {  20,   8,   6,   6,   6,   6,   0,   0,   0 }, ID(1) },
	{ "temperature_soc", HEAT, OWN,                     {   0,   0,   0,   0,   0,   0,  18,   6,   6 } },
	{ "temperature_skin", HEAT, OWN,                    {   0,   0,   0,   0,   0,   0,   0,   0,  40 } },
	{ "temperature_vrgfx", HEAT, OWN,                   {  22,  10,   0,   0,   0,   0,   0,   0,   0 } },
	{ "temperature_vrsoc", HEAT, OWN,                   {  24,  12,   8,   8,   8,   8,   0,   0,   0 }, ID(2) },
	{ "temperature_vrmem", HEAT, OWN,                   {  26,  14,   0,   0,   0,   0,   0,   0,   0 } },
	{ "average_gfx_activity", LOAD, GPU_BUSY,           {  28,  16,  12,  12,  12,  12,  40,  28,  42 }, ID(4) },
	{ "average_umc_activity", LOAD, MEMORY_BUSY,        {  30,  18,  14,  14,  14,  14,   0,   0,   0 }, ID(5) },
	{ "average_mm_activity", LOAD, VIDEO_BUSY,          {  32,  20,   0,   0,   0,   0,  42,  30,   0 } },
	{ "average_vcn_activity", LOAD, VIDEO_BUSY,         {   0,   0,   0,   0,   0,   0,   0,   0,  44 } },
	{ "average_socket_power", POWER, GPU_POWER,         {  34,  22,   0,   0,   0,   0,  44,  40, 112 } },
	{ "curr_socket_power", POWER, GPU_POWER,            {   0,   0,  10,  10,  10,  10,   0,   0,   0 }, ID(3) },
	{ "average_apu_power", POWER, OWN,                  {   0,   0,   0,   0,   0,   0,   0,   0, 120 } },
	{ "average_cpu_power", POWER, OWN,                  {   0,   0,   0,   0,   0,   0,  46,  42,   0 } },
	{ "average_soc_power", POWER, OWN,                  {   0,   0,   0,   0,   0,   0,  48,  44,   0 } },
	{ "average_gfx_power", POWER, OWN,                  {   0,   0,   0,   0,   0,   0,  50,  46, 124 } },
	{ "average_dgpu_power", POWER, OWN,                 {   0,   0,   0,   0,   0,   0,   0,   0, 128 } },
	{ "average_all_core_power", POWER, OWN,             {   0,   0,   0,   0,   0,   0,   0,   0, 132 } },
	{ "stapm_power_limit", LIMIT, OWN,                  {   0,   0,   0,   0,   0,   0,   0,   0, 170 } },
	{ "current_gfxclk", CLOCK, GPU_CLOCK,               {  54,  54, 240, 312, 264, 296,  80,  76,   0 }, ID(33) },
	{ "current_socclk", CLOCK, OWN,                     {  56,  56, 256, 328, 280, 312,  82,  78,   0 }, ID(34) },
	{ "current_uclk", CLOCK, MEMORY_CLOCK,              {  58,  58, 280, 352, 304, 336,  84,  80,   0 }, ID(37) },
	{ "current_fclk", CLOCK, OWN,                       {   0,   0,   0,   0,   0,   0,  86,  82,   0 } },
	{ "current_gfx_maxfreq", CLOCK, GPU_CLOCK_LIMIT,    {   0,   0,   0,   0,   0,   0,   0,   0, 224 } },
	{ "average_gfxclk_frequency", CLOCK, GPU_CLOCK,     {  40,  40,   0,   0,   0,   0,  68,  64, 174 } },
	{ "average_socclk_frequency", CLOCK, OWN,           {  42,  42,   0,   0,   0,   0,  70,  66, 176 } },
	{ "average_uclk_frequency", CLOCK, MEMORY_CLOCK,    {  44,  44,   0,   0,   0,   0,  72,  68, 186 } },
	{ "average_fclk_frequency", CLOCK, OWN,             {   0,   0,   0,   0,   0,   0,  74,  70, 182 } },
	{ "voltage_gfx", VOLTS, GPU_VOLTAGE,                {   0, 106,   0,   0,   0,   0,   0,   0,   0 } },
	{ "voltage_soc", VOLTS, OWN,                        {   0, 104,   0,   0,   0,   0,   0,   0,   0 } },
	{ "voltage_mem", VOLTS, OWN,                        {   0, 108,   0,   0,   0,   0,   0,   0,   0 } },
	{ "average_gfx_voltage", VOLTS, GPU_VOLTAGE,        {   0,   0,   0,   0,   0,   0,   0, 156,   0 } },
	{ "average_soc_voltage", VOLTS, OWN,                {   0,   0,   0,   0,   0,   0,   0, 154,   0 } },
	{ "average_cpu_voltage", VOLTS, OWN,                {   0,   0,   0,   0,   0,   0,   0, 152,   0 } },
	{ "average_gfx_current", AMPS, OWN,                 {   0,   0,   0,   0,   0,   0,   0, 162,   0 } },
	{ "average_soc_current", AMPS, OWN,                 {   0,   0,   0,   0,   0,   0,   0, 160,   0 } },
	{ "average_cpu_current", AMPS, OWN,                 {   0,   0,   0,   0,   0,   0,   0, 158,   0 } },
	{ "current_fan_speed", FAN, FAN_SPEED,              {  72,  72,   0,   0,   0,   0,   0,   0,   0 } },
	{ "pcie_link_width", LANES, PCIE_LANES,             {  74,  74,  48, 112,  60,  68,   0,   0,   0 }, ID(16) },
	{ "pcie_link_speed", LINK, PCIE_SPEED,              {  75,  76,  50, 114,  62,  70,   0,   0,   0 }, ID(17) },
	{ "average_dram_reads", RATE, OWN,                  {   0,   0,   0,   0,   0,   0,   0,   0,  94 } },
	{ "average_dram_writes", RATE, OWN,                 {   0,   0,   0,   0,   0,   0,   0,   0,  96 } },
	{ "gfx_activity_acc", COUNT, OWN,                   {   0,  80,  56, 120,  68,  76,   0,   0,   0 }, ID(20) },
	{ "mem_activity_acc", COUNT, OWN,                   {   0,  84,  60, 124,  72,  80,   0,   0,   0 }, ID(21) },
	{ "throttle_status", COUNT, OWN,                    {  68,  68,  40, 104,   0,   0, 112, 108,   0 } },
	{ "indep_throttle_status", MASK, OWN,               {   0, 112,   0,   0,   0,   0,   0, 120,   0 } },
	{ "throttle_residency_prochot", COUNT, OWN,         {   0,   0,   0,   0,   0,   0,   0,   0, 228 } },
	{ "throttle_residency_spl", COUNT, OWN,             {   0,   0,   0,   0,   0,   0,   0,   0, 232 } },
	{ "throttle_residency_fppt", COUNT, OWN,            {   0,   0,   0,   0,   0,   0,   0,   0, 236 } },
	{ "throttle_residency_sppt", COUNT, OWN,            {   0,   0,   0,   0,   0,   0,   0,   0, 240 } },
	{ "throttle_residency_thm_core", COUNT, OWN,        {   0,   0,   0,   0,   0,   0,   0,   0, 244 } },
	{ "throttle_residency_thm_gfx", COUNT, OWN,         {   0,   0,   0,   0,   0,   0,   0,   0, 248 } },
	{ "throttle_residency_thm_soc", COUNT, OWN,         {   0,   0,   0,   0,   0,   0,   0,   0, 252 } },
	{ "prochot_residency_acc", COUNT, OWN,              {   0,   0,   0,   0,  36,  44,   0,   0,   0 }, ID(10) },
	{ "ppt_residency_acc", COUNT, OWN,                  {   0,   0,   0,   0,  40,  48,   0,   0,   0 }, ID(11) },
	{ "socket_thm_residency_acc", COUNT, OWN,           {   0,   0,   0,   0,  44,  52,   0,   0,   0 }, ID(12) },
	{ "vr_thm_residency_acc", COUNT, OWN,               {   0,   0,   0,   0,  48,  56,   0,   0,   0 }, ID(13) },
	{ "hbm_thm_residency_acc", COUNT, OWN,              {   0,   0,   0,   0,  52,  60,   0,   0,   0 }, ID(14) },
	{ "system_clock_counter", TIME, OWN,                {   8,  32,  32,  96,  24,  32,   8,  32, 104 }, ID(8) },
	{ "time_filter_alphavalue", FILTER, OWN,            {   0,   0,   0,   0,   0,   0,   0,   0, 256 } },
	/* clang-format on */
};

struct table {
	const uint8_t *bytes;
	size_t size;
	const struct version *version;
	unsigned quirks;
};

static const struct version *find_version(unsigned number)
{
	for (size_t i = 0; i < ARRAY_LENGTH(versions); i++) {
		if (versions[i].number == number)
			return &versions[i];
	}
	return NULL;
}

static const struct field *find_field(const char *name)
{
	const struct field *field = fields;

	while (!streq(field->name, name))
		field++;
	return field;
}

static bool has_field(const struct version *version, const struct field *field)
{
	if (version->layout == ATTRIBUTES)
		return field->id;
	return field->offsets[version->layout] && field->offsets[version->layout] < version->size;
}

static uint64_t little_endian(const uint8_t *bytes, unsigned width)
{
	uint64_t number = 0;

	while (width--)
		number = number << 8 | bytes[width];
	return number;
}

/* Of an array, the first item. */
struct place {
	size_t offset;
	unsigned width; /* 0 if the table lacks the field */
};

static struct place find_attribute(const struct table *table, const struct field *field)
{
	for (size_t offset = FIRST_ATTRIBUTE; offset + TAG_SIZE < table->size;) {
		uint64_t tag = little_endian(table->bytes + offset, TAG_SIZE);
		unsigned count = tag & 0x3ff, id = tag >> 10 & 0x3ff, type = tag >> 20 & 0xf;
		struct place place = { offset + TAG_SIZE, 1U << type / 2 };

		offset = place.offset + (size_t)count * place.width;
		if (tag > UINT32_MAX || count == 0 || place.width > 8 || offset > table->size)
			break;
		if (ID(id) == field->id)
			return place;
	}
	return (struct place){ 0 };
}

static struct place find_place(const struct table *table, const struct field *field)
{
	enum layout layout = table->version->layout;

	if (!has_field(table->version, field))
		return (struct place){ 0 };
	if (layout == ATTRIBUTES)
		return find_attribute(table, field);

	struct place place = { field->offsets[layout], kinds[field->kind].width };

	if (layout == V1_0 && (field->kind == LANES || field->kind == LINK))
		place.width = 1;
	if (layout == V3_0 && field->kind == POWER)
		place.width = 4;
	return place;
}

static enum gpuc_status open_table(const struct format *format, const char *bytes, size_t size,
				   struct table *ret)
{
	const uint8_t *header = (const uint8_t *)bytes;

	if (size < HEADER_SIZE)
		return GPUC_STATUS_FAILED;
	*ret = (struct table){ header, little_endian(header, 2),
			       find_version(METRICS_VERSION(header[2], header[3])),
			       format->options };
	if (!ret->version)
		return GPUC_STATUS_UNSUPPORTED;
	if (size < ret->size || (ret->version->size && ret->size != ret->version->size))
		return GPUC_STATUS_FAILED;
	return GPUC_STATUS_OK;
}

static unsigned multiplier(const struct table *table, const struct field *field, uint64_t raw)
{
	bool is_discrete = table->version->number < METRICS_VERSION(2, 0);

	switch (field->kind) {
	case HEAT:
		return is_discrete ? 100 : 1;
	case LOAD:
		if (table->version->layout == V3_0)
			return table->quirks & QUIRK_HUNDREDTHS ? 1 : 100;
		return is_discrete || table->quirks & QUIRK_WHOLE_PERCENT ? 100 : 1;
	case POWER:
		/* Renoir's firmware went from milliwatts to watts. The ranges do not overlap. */
		if (table->quirks & QUIRK_RENOIR && field->quantity == GPU_POWER)
			return raw < LOWEST_MILLIWATTS ? 1000 : 1;
		return is_discrete ? 1000 : 1;
	default:
		return 1;
	}
}

/* The kernel fills the table with ones, and then writes what the chip has. */
static bool read_field(const struct table *table, const struct field *field, uint64_t *ret)
{
	struct place place = find_place(table, field);

	/* Renoir puts something that is no clock there. */
	if (!place.width || (table->quirks & QUIRK_RENOIR && streq(field->name, "current_uclk")))
		return false;

	uint64_t raw = little_endian(table->bytes + place.offset, place.width);

	*ret = raw * multiplier(table, field, raw);
	return raw != UINT64_MAX >> (64 - 8 * place.width);
}

static enum gpuc_status parse_field(const struct format *format, const char *bytes, size_t size,
				    double *ret)
{
	struct table table;
	uint64_t number;
	enum gpuc_status status = open_table(format, bytes, size, &table);

	if (status != GPUC_STATUS_OK)
		return status;
	if (!read_field(&table, format->detail, &number))
		return GPUC_STATUS_UNSUPPORTED;
	*ret = (double)number;
	return GPUC_STATUS_OK;
}

#define POWER_RESIDENCIES                                                                          \
	"throttle_residency_spl", "throttle_residency_fppt", "throttle_residency_sppt",            \
		"ppt_residency_acc"
#define THERMAL_RESIDENCIES                                                                        \
	"throttle_residency_prochot", "throttle_residency_thm_gfx", "throttle_residency_thm_soc",  \
		"prochot_residency_acc", "socket_thm_residency_acc", "vr_thm_residency_acc",       \
		"hbm_thm_residency_acc"

/* A table has either a mask of reasons, or running totals of the time under each. */
static const struct throttle {
	enum common quantity;
	uint64_t bits;
	const char *residencies[12];
} throttles[] = {
	{ GPU_THROTTLED, UINT64_MAX, { POWER_RESIDENCIES, THERMAL_RESIDENCIES } },
	{ GPU_THROTTLED_POWER, POWER_BITS, { POWER_RESIDENCIES } },
	{ GPU_THROTTLED_THERMAL, THERMAL_BITS, { THERMAL_RESIDENCIES } },
};

static bool sum_residencies(const struct table *table, const struct throttle *throttle, double *ret)
{
	bool has_any = false;
	uint64_t residency;

	*ret = 0;
	for (const char *const *name = throttle->residencies; *name; name++) {
		if (read_field(table, find_field(*name), &residency)) {
			*ret += (double)residency;
			has_any = true;
		}
	}
	return has_any;
}

static bool test_throttle_bits(const struct table *table, const struct throttle *throttle,
			       double *ret)
{
	uint64_t bits, hotspot;

	/* The older mask's bits differ by chip, so it tells only whether there is any reason. */
	if (!read_field(table, find_field("indep_throttle_status"), &bits) &&
	    !(throttle->quantity == GPU_THROTTLED &&
	      read_field(table, find_field("throttle_status"), &bits)))
		return false;

	/* RDNA3 and later set this bit on a cool GPU. */
	if (!read_field(table, find_field("temperature_hotspot"), &hotspot) ||
	    hotspot < HOT_CENTIDEGREES)
		bits &= ~HOTSPOT_BIT;
	*ret = (bits & throttle->bits) != 0;
	return true;
}

static enum gpuc_status parse_throttle(const struct format *format, const char *bytes, size_t size,
				       double *ret)
{
	struct table table;
	enum gpuc_status status = open_table(format, bytes, size, &table);
	bool wants_total = format->options & OPTION_TOTAL;

	if (status != GPUC_STATUS_OK)
		return status;
	return (wants_total ? sum_residencies : test_throttle_bits)(&table, format->detail, ret)
		       ? GPUC_STATUS_OK
		       : GPUC_STATUS_UNSUPPORTED;
}

static bool describe_field(const struct field *field, const struct version *version,
			   struct metric *ret)
{
	*ret = (struct metric){ field->name, kinds[field->kind].description, field->quantity,
				kinds[field->kind].format, AS_READ };
	ret->format.parse = parse_field;
	ret->format.detail = field;
	return has_field(version, field);
}

static bool describe_throttle(const struct throttle *throttle, const struct version *version,
			      struct metric *ret)
{
	bool has_totals = !has_field(version, find_field("throttle_status"));

	*ret = (struct metric){
		.quantity = throttle->quantity,
		.format = { .parse = parse_throttle,
			    .detail = throttle,
			    .options = has_totals ? OPTION_TOTAL : 0 },
		.derivation = has_totals ? HAS_GROWN : AS_READ,
	};
	return has_totals || throttle->quantity == GPU_THROTTLED ||
	       has_field(version, find_field("indep_throttle_status"));
}

bool metrics_next(unsigned number, unsigned quirks, size_t *cursor, struct metric *ret)
{
	const struct version *version = find_version(number);

	while (version && *cursor < ARRAY_LENGTH(fields) + ARRAY_LENGTH(throttles)) {
		size_t i = (*cursor)++;
		bool is_held = i < ARRAY_LENGTH(fields)
				       ? describe_field(&fields[i], version, ret)
				       : describe_throttle(&throttles[i - ARRAY_LENGTH(fields)],
							   version, ret);

		ret->format.options |= quirks;
		if (is_held)
			return true;
	}
	return false;
}
