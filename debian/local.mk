EXTRA_DIST += \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/gpucd.docs debian/gpucd.install debian/gpucd.lintian-overrides debian/gpucd.postinst \
	debian/gpucd-dev.install \
	debian/gpucd-libs.install debian/gpucd-libs.lintian-overrides
