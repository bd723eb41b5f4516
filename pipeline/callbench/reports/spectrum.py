"""The spectrum plot, as SVG to put inside a page."""

from collections.abc import Sequence

from callbench.analysis.findings import Spectrum
from callbench.errors import counted
from callbench.reports.charts import inline_svg, new_figure

# Label, colour and dashes. The dashes alone tell the lines apart.
_STYLES = {
    "narrow": ("Narrow", "#14508c", "-"),
    "upsampled": ("Narrow, upsampled", "#b35900", "--"),
    "wide": ("Wide", "#17212b", ":"),
}
_TELEPHONE_BAND_KHZ = (0.3, 3.4)
_FLOOR_DB = -90


def spectrum_svg(spectra: Sequence[Spectrum]) -> str:
    with new_figure() as figure:
        axes = figure.add_subplot()
        axes.axvspan(*_TELEPHONE_BAND_KHZ, color="#e8f0f9", linewidth=0)
        axes.text(sum(_TELEPHONE_BAND_KHZ) / 2, _FLOOR_DB + 4, "Telephone band", ha="center")
        for spectrum in spectra:
            label, colour, dashes = _STYLES[spectrum.label]
            axes.plot(
                [step * spectrum.step_hz / 1000 for step in range(len(spectrum.levels_db))],
                spectrum.levels_db,
                label=f"{label} ({counted(spectrum.channels, 'channel')})",
                color=colour,
                linestyle=dashes,
                linewidth=2,
            )
        axes.set(xlim=(0, 8), ylim=(_FLOOR_DB, 5), xlabel="Frequency (kHz)", ylabel="Level (dB)")
        figure.legend(loc="outside upper left", frameon=False)
        return inline_svg(figure)
