/* Orrery: simulation of systems that are part queue, part physics and part control loop. */
#pragma once

#include <orrery/builder.h>
#include <orrery/continuous.h>
#include <orrery/describe.h>
#include <orrery/env.h>
#include <orrery/expect.h>
#include <orrery/experiment.h>
#include <orrery/expression.h>
#include <orrery/handover.h>
#include <orrery/json.h>
#include <orrery/limits.h>
#include <orrery/linear.h>
#include <orrery/operator.h>
#include <orrery/plant.h>
#include <orrery/record.h>
#include <orrery/resource.h>
#include <orrery/scenario.h>
#include <orrery/snapshot.h>
#include <orrery/steer.h>
#include <orrery/store.h>
#include <orrery/table.h>
#include <orrery/truth.h>
#include <orrery/what_if.h>
