#include "tests/runtime/contracts/dynamic.h"

#include <limits.h>
#include <stdio.h>

void write_contract(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.ridl", test_domain_folder(), name);
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    setenv("RIDL_PATH", test_domain_folder(), 1);
}

const ridl_contract *load_contract(ridl_node *node, const char *id, const char *provider)
{
    static const ridl_contract *loaded[256];
    static size_t count;
    assert_true(count < COUNT(loaded));
    assert_ok(ridl_contract_load(node, id, provider, &loaded[count]));
    return loaded[count++];
}

void *open_end(ridl_node *node, const ridl_contract *contract, const char *provider)
{
    if (contract->kind == RIDL_QUERY || contract->kind == RIDL_COMMAND) {
        ridl_client *client = NULL;
        ridl_server *server = NULL;
        assert_ok(provider ? ridl_connect_client(node, contract, provider, NULL, &client)
                           : ridl_provide_server(node, contract, NULL, &server));
        return provider ? (void *)client : server;
    }
    if ((contract->kind == RIDL_OUTPUT_STREAM) == !provider) {
        ridl_publisher *publisher;
        assert_ok(provider ? ridl_connect_publisher(node, contract, provider, NULL, &publisher)
                           : ridl_provide_publisher(node, contract, NULL, &publisher));
        return publisher;
    }
    ridl_subscriber *subscriber;
    assert_ok(provider ? ridl_connect_subscriber(node, contract, provider, NULL, &subscriber)
                       : ridl_provide_subscriber(node, contract, NULL, &subscriber));
    return subscriber;
}

void *field_of(const void *message, const ridl_type *type, const char *path)
{
    union {
        const void *given;
        char *bytes;
    } start = {message};
    size_t offset = 0;
    assert_ok(ridl_find_field(type, path, &offset) ? RIDL_OK : RIDL_INVALID);
    return start.bytes + offset;
}
