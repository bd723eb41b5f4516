"""What the audio check found, summed up over the scored calls."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from statistics import median

from callbench.analysis.findings import AudioFindings, AudioFormat, Spectrum
from callbench.audio.facts import SPECTRUM_STEP_HZ, AudioFacts, ChannelFacts

# Clipping is audible from about one sample in a thousand.
CLIPPED_SHARE = 0.001
# Telephone speech is nominally at -26 dBFS (ITU-T P.56). This is a tenth of that amplitude.
QUIET_DBFS = -46
_FLAGS: dict[str, Callable[[AudioFacts], bool]] = {
    "upsampled": lambda call: any(channel.upsampled for channel in call.channels),
    "silent_channel": lambda call: any(channel.band == "silent" for channel in call.channels),
    "duplicated_channels": lambda call: call.duplicated_channels,
    "clipped": lambda call: any(c.clipped_share > CLIPPED_SHARE for c in call.channels),
    "quiet": lambda call: any(
        c.band != "silent" and c.level_dbfs is not None and c.level_dbfs < QUIET_DBFS
        for c in call.channels
    ),
    "wrong_header": lambda call: call.wrong_header,
}


def audio_findings(calls: Sequence[AudioFacts]) -> AudioFindings | None:
    if not calls:
        return None
    formats = Counter((call.codec, call.rate_hz, len(call.channels)) for call in calls)
    live = [channel for call in calls for channel in call.channels if channel.band != "silent"]
    stereo = [call for call in calls if call.overlap_s is not None and not call.duplicated_channels]
    stereo_s = sum(call.duration_s for call in stereo)
    return AudioFindings(
        calls=len(calls),
        duration_s=sum(call.duration_s for call in calls),
        formats=[AudioFormat(*key, count) for key, count in formats.most_common()],
        bands=dict(sorted(Counter(call.band for call in calls).items())),
        flags={name: sum(map(applies, calls)) for name, applies in _FLAGS.items()},
        median_bandwidth_hz=_median(channel.bandwidth_hz for channel in live),
        median_level_dbfs=_median(channel.level_dbfs for channel in live),
        overlap_share=sum(call.overlap_s or 0 for call in stereo) / stereo_s if stereo_s else None,
        spectra=_spectra(live),
    )


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _spectra(channels: Sequence[ChannelFacts]) -> list[Spectrum]:
    """The median spectrum of each kind of channel."""
    kinds = defaultdict(list)
    for channel in channels:
        upsampled = channel.upsampled and channel.band == "narrow"
        kinds["upsampled" if upsampled else channel.band].append(channel.spectrum_db)
    return [
        Spectrum(
            label,
            len(spectra),
            SPECTRUM_STEP_HZ,
            [round(_median(levels) or 0.0, 1) for levels in zip_longest(*spectra)],
        )
        for label, spectra in sorted(kinds.items())
    ]
