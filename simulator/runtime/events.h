// Events: each stands for the work that its stream had when it was last recorded.
#pragma once

namespace cudasim {

void destroy_events_of(int device);

}  // namespace cudasim
