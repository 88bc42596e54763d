from setuptools import Extension, setup

# Optional: without a compiler the package installs with its Python scanner alone.
setup(
    ext_modules=[
        Extension(
            "whoosh_htmlstrip.markup._cscanner",
            ["whoosh_htmlstrip/markup/_cscanner.c"],
            optional=True,
        )
    ]
)
