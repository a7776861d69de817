FROM python:3.13-slim

# For the interactive `mpvsm sql`.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*

COPY requirements/image.txt /src/
RUN pip install --no-cache-dir --require-hashes -r /src/image.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

RUN useradd --create-home mpvsm
USER mpvsm
WORKDIR /data
ENTRYPOINT ["mpvsm"]
CMD ["--help"]
