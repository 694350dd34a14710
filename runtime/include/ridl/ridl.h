/* The whole API. Generated headers include this, and add typed wrappers for one contract. */
#ifndef RIDL_RIDL_H
#define RIDL_RIDL_H

#include <ridl/binding.h>
#include <ridl/cdr.h>
#include <ridl/client.h>
#include <ridl/clock.h>
#include <ridl/definition.h>
#include <ridl/descriptor.h>
#include <ridl/discovery.h>
#include <ridl/endpoint.h>
#include <ridl/handle.h>
#include <ridl/inspect.h>
#include <ridl/loop.h>
#include <ridl/message.h>
#include <ridl/node.h>
#include <ridl/observe.h>
#include <ridl/reflect.h>
#include <ridl/server.h>
#include <ridl/status.h>
#include <ridl/stream.h>

#endif
