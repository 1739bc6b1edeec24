<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "https://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- SPDX-License-Identifier: MIT -->
<!--
  The interfaces of gpucd. docs/dbus.md explains them. These structures recur:

  value     (sdssdu)  name, value, unit, status, coverage, flags
  range     (ssudds)  label, kind, depth, beginTime, timeMs, status
  aggregate (utdduu)  pid, frameIndex, frameBeginTime, timeMs, renderedViewCount, uiViewCount
  frame               the fields of an aggregate, then process, device, status and coverage of
                      timeMs, cpuIntervalMs, gpuBeginTime, gpuEndTime, delimiter, viewMethod,
                      flags, context, values, ranges
  process   (uussa…)  pid, uid, name, cgroup, values

  A number that was not measured is NaN.
-->
<node>
  <!-- At /org/gpuc/Counters1, beside org.freedesktop.DBus.ObjectManager. -->
  <interface name="org.gpuc.Counters1.Manager">
    <property name="Version" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>

    <!-- Path, id, name and driver of each device, in index order. -->
    <method name="ListDevices">
      <arg name="devices" type="a(osss)" direction="out"/>
    </method>

    <!-- Pid, process name and device of each visible program that can send frames. -->
    <method name="ListPrograms">
      <arg name="programs" type="a(uss)" direction="out"/>
    </method>

    <!-- Aggregates of the next frames of a process (0: any of the caller's). Waits 5 s at most. -->
    <method name="GetFrames">
      <arg name="pid" type="u" direction="in"/>
      <arg name="count" type="u" direction="in"/>
      <arg name="frames" type="a(utdduu)" direction="out"/>
    </method>

    <!-- The same, as whole frames with the values of the given counters. -->
    <method name="ReadFrames">
      <arg name="pid" type="u" direction="in"/>
      <arg name="count" type="u" direction="in"/>
      <arg name="counters" type="as" direction="in"/>
      <arg name="frames" type="a(utdduusssddddssuua(sdssdu)a(ssudds))" direction="out"/>
    </method>

    <!-- A session that sends Frames. Options: latency_ns (t), device (s), ranges (b),
         regions (b), serialize_regions (b), capture_interval (u). -->
    <method name="OpenFrames">
      <arg name="pid" type="u" direction="in"/>
      <arg name="counters" type="as" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="session" type="o" direction="out"/>
    </method>
  </interface>

  <!-- Below /org/gpuc/Counters1/devices. -->
  <interface name="org.gpuc.Counters1.Device">
    <property name="Id" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
    <property name="Name" type="s" access="read"/>
    <property name="Driver" type="s" access="read"/>

    <!-- Name, unit, description, source, scope, combine, shortest period in ns, flags. -->
    <method name="ListCounters">
      <arg name="counters" type="a(sssssstu)" direction="out"/>
    </method>

    <!-- Name, type, flags, instances, highest event, slots, global-only and streaming slots. -->
    <method name="ListBlocks">
      <arg name="blocks" type="a(suuuuuuu)" direction="out"/>
    </method>

    <!-- Name, value, unit and status of each counter. No counters means the sensors. -->
    <method name="Read">
      <arg name="counters" type="as" direction="in"/>
      <arg name="values" type="a(sdss)" direction="out"/>
    </method>

    <!-- What each visible process uses of this device. -->
    <method name="ReadProcesses">
      <arg name="processes" type="a(uussa(sdssdu))" direction="out"/>
    </method>

    <!-- The same, summed by cgroup. -->
    <method name="ReadCgroups">
      <arg name="cgroups" type="a(uussa(sdssdu))" direction="out"/>
    </method>

    <!-- A session that sends Samples. Options: latency_ns (t), pid (u). -->
    <method name="OpenSamples">
      <arg name="counters" type="as" direction="in"/>
      <arg name="period_ns" type="t" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="session" type="o" direction="out"/>
    </method>

    <!-- A session that sends Usage by process. Options: latency_ns (t), pid (u). -->
    <method name="OpenProcesses">
      <arg name="period_ns" type="t" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="session" type="o" direction="out"/>
    </method>

    <!-- The same, summed by cgroup. -->
    <method name="OpenCgroups">
      <arg name="period_ns" type="t" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
      <arg name="session" type="o" direction="out"/>
    </method>
  </interface>

  <!-- Below /org/gpuc/Counters1/sessions, for the connection that opened it and no other. -->
  <interface name="org.gpuc.Counters1.Session">
    <!-- frames, samples, processes or cgroups. -->
    <property name="Kind" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
    <!-- A device's id, or empty for all. -->
    <property name="Device" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
    <!-- Name and unit of each granted counter, in the order of the values. -->
    <property name="Counters" type="a(ss)" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
    <property name="PeriodNs" type="t" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
    <property name="LatencyNs" type="t" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>

    <!-- Returns after the session's last signal. -->
    <method name="Close"/>

    <signal name="Frames">
      <arg name="frames" type="a(utdduusssddddssuua(sdssdu)a(ssudds))"/>
    </signal>

    <!-- Per-region counters of render passes: pid, process, device, frameIndex, pass, passIndex,
         layer, why it was skipped or "none", width, height, regionWidth, regionHeight, columns,
         rows, and the name, unit and row-by-row values of each counter. -->
    <signal name="Regions">
      <arg name="grids" type="a(usstsuusuuuuuua(ssad))"/>
    </signal>

    <!-- End and length of each interval in ns, and its values. -->
    <signal name="Samples">
      <arg name="samples" type="a(tta(sdssdu))"/>
    </signal>

    <!-- End and length of each interval in ns, and its processes. -->
    <signal name="Usage">
      <arg name="periods" type="a(tta(uussa(sdssdu)))"/>
    </signal>

    <!-- Stands where something is missing from the stream. The reason is overflow or gap. -->
    <signal name="Lost">
      <arg name="count" type="t"/>
      <arg name="reason" type="s"/>
    </signal>

    <!-- The daemon has ended the session. Holds the name of a D-Bus error, and its text. -->
    <signal name="Closed">
      <arg name="error" type="s"/>
      <arg name="message" type="s"/>
    </signal>
  </interface>
</node>
