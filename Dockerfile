# The tools that the simulator and the exercises need, for a machine that does not run Linux. The
# course stays outside, so your answers outlive the container. See docs/building.md.
FROM debian:bookworm-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates clang clangd cmake g++ git make ninja-build python3-pip sudo \
        libarchive-dev libcli11-dev nlohmann-json3-dev libjpeg-dev libpng-dev \
    && rm -rf /var/lib/apt/lists/*

# With sudo, `ladder` can install what a lesson needs later.
RUN useradd --create-home --shell /bin/bash learner \
    && echo 'learner ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/learner
USER learner

# A folder that is shared with a Mac or with Windows is slow to build in.
ENV LADDER_BUILD_DIR=/home/learner/build
WORKDIR /course
CMD ["bash"]
