dbusinterfacesdir = $(datadir)/dbus-1/interfaces
dbuspolicydir = $(datadir)/dbus-1/system.d
dbussystemservicesdir = $(datadir)/dbus-1/system-services
dbussessionservicesdir = $(datadir)/dbus-1/services
polkitactionsdir = $(datadir)/polkit-1/actions

dist_dbusinterfaces_DATA = dbus/org.gpuc.Counters1.xml
dist_dbuspolicy_DATA = dbus/org.gpuc.Counters1.conf
dist_dbussystemservices_DATA = dbus/system/org.gpuc.Counters1.service
dist_polkitactions_DATA = dbus/org.gpuc.policy

dbussessionservices_DATA = dbus/session/org.gpuc.Counters1.service
EXTRA_DIST += dbus/session/org.gpuc.Counters1.service.in
CLEANFILES += $(dbussessionservices_DATA)

dbus/session/org.gpuc.Counters1.service: dbus/session/org.gpuc.Counters1.service.in Makefile
	$(substitute)
