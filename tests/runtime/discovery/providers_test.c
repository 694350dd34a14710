#include "robonix/prm/debug/alerts.h"
#include "tests/runtime/contracts/dynamic.h"
#include "tests/runtime/frames.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

RUNTIME_SUITE(providers);

/* An input stream, whose provider needs no memory. */
static void *provide_as(ridl_node *node, const char *id)
{
    static ridl_contract contracts[1024];
    static size_t count;
    assert_true(count < COUNT(contracts));
    contracts[count] = prm_debug_alerts_contract;
    contracts[count].id = id;
    return open_end(node, &contracts[count++], NULL);
}

/* "node:contract " for each. */
static const char *listing(ridl_node *node, const char *prefix)
{
    static char text[1024];
    ridl_provider *list;
    size_t count;
    assert_ok(ridl_list_providers(node, prefix, &list, &count));
    char *end = text;
    *end = 0;
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s:%s ", list[i].node, list[i].contract);
    free(list);
    return text;
}

/* "+node:contract" or "-node:contract". */
static const char *next_news(ridl_watcher *watcher)
{
    static char text[512];
    ridl_provider provider;
    assert_ok(ridl_next_provider(watcher, PATIENCE, &provider));
    snprintf(text, sizeof text, "%c%s:%s", provider.present ? '+' : '-', provider.node,
             provider.contract);
    return text;
}

static ridl_watcher *watch(ridl_node *node, const char *prefix)
{
    ridl_watcher *watcher;
    assert_ok(ridl_watch_providers(node, prefix, &watcher));
    return watcher;
}

static void assert_no_news(ridl_watcher *watcher)
{
    assert_status(ridl_next_provider(watcher, 0, &(ridl_provider){0}), RIDL_TIMEOUT, "no provider");
}

Test(providers, a_listing_is_sorted_and_matches_whole_parts)
{
    ridl_node *b = open_node("b"), *a = open_node("a");
    provide_as(b, "x/cam2/rgb");
    provide_as(b, "x/cam/rgb");
    provide_as(b, "x/cam/depth");
    provide_as(a, "x/cam/rgb");
    open_viewer(NULL); /* no provider */
    static const char *const cases[][2] = {
        {NULL, "b:x/cam/depth a:x/cam/rgb b:x/cam/rgb b:x/cam2/rgb "},
        {"*", "b:x/cam/depth a:x/cam/rgb b:x/cam/rgb b:x/cam2/rgb "},
        {"x/cam", "b:x/cam/depth a:x/cam/rgb b:x/cam/rgb "},
        {"x/cam2/", "b:x/cam2/rgb "},
        {"x/cam2/*", "b:x/cam2/rgb "},
        {"x/cam/depth", "b:x/cam/depth "},
        {"x/ca", ""},
        {"cam", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(listing(a, cases[i][0]), cases[i][1], "%s", cases[i][0]);
    ridl_provider *list;
    assert_status(ridl_list_providers(a, "x/*/rgb", &list, &(size_t){0}), RIDL_INVALID, "prefix");
}

Test(providers, a_listing_has_every_one_of_many_with_its_terms)
{
    static char ids[400][8];
    ridl_node *node = open_node("n");
    for (size_t i = 0; i < COUNT(ids); i++) {
        sprintf(ids[i], "x/%03zu", i);
        provide_as(node, ids[i]);
    }
    Camera *camera = open_camera(NULL);
    ridl_provider *list;
    size_t count;
    assert_ok(ridl_list_providers(node, "", &list, &count));
    assert_equal(count, 1 + COUNT(ids));
    assert_true(list->present && list->kind == RIDL_OUTPUT_STREAM && list->major_version == 1);
    cr_expect_str_eq(list->channel, ridl_channel(camera));
    assert_equal(list[count - 1].kind, RIDL_INPUT_STREAM);
    free(list);
}

Test(providers, a_watcher_hears_who_is_there_and_who_comes_and_goes)
{
    ridl_node *node = open_node("n");
    struct child camera = start_camera("camera");
    ridl_watcher *watcher = watch(node, "robonix/prm/camera");
    cr_assert_str_eq(next_news(watcher), "+camera:robonix/prm/camera/depth");
    provide_as(node, "robonix/prm/camera2/rgb");
    ridl_close(provide_as(node, "robonix/prm/camera/brief"));
    void *rgb = provide_as(node, "robonix/prm/camera/rgb");
    cr_assert_str_eq(next_news(watcher), "+n:robonix/prm/camera/rgb");
    ridl_close(rgb);
    cr_assert_str_eq(next_news(watcher), "-n:robonix/prm/camera/rgb");
    child_kill(camera);
    start_camera("camera");
    cr_assert_str_eq(next_news(watcher), "-camera:robonix/prm/camera/depth");
    cr_assert_str_eq(next_news(watcher), "+camera:robonix/prm/camera/depth");
    assert_no_news(watcher);
}

Test(providers, a_brokers_crash_is_no_news_but_what_it_missed_is)
{
    ridl_node *node = open_node("n");
    ridl_watcher *watcher = watch(node, NULL);
    start_camera("survivor");
    struct child victim = start_camera("victim"), replaced = start_camera("replaced");
    for (int i = 0; i < 3; i++)
        next_news(watcher);
    kill(test_domain_broker(), SIGSTOP);
    child_kill(victim);
    child_kill(replaced);
    kill_broker();
    start_camera("replaced");

    char news[1024] = "", *end = news;
    for (int i = 0; i < 3; i++)
        end = stpcpy(end, next_news(watcher));
    assert_contains(news, "-victim:");
    assert_contains(news, "-replaced:");
    assert_contains(strstr(news, "-replaced:"), "+replaced:");
    assert_no_news(watcher);
}

static void watch_through_a_pause(void *unused)
{
    (void)unused;
    ridl_watcher *watcher = watch(open_node("watcher"), "x");
    assert_contains(next_news(watcher), "+n:x/old");
    parent_tell(0);
    bool old_is_gone = false;
    for (const char *news; strcmp(news = next_news(watcher), "+n:x/last") != 0;) {
        old_is_gone |= strcmp(news, "-n:x/old") == 0;
        if (strcmp(news, "+n:x/new") == 0)
            parent_tell(0);
    }
    assert_true(old_is_gone);
}

Test(providers, a_watcher_that_was_paused_delays_nobody_and_catches_up_in_order)
{
    ridl_node *node = open_node("n");
    void *old = provide_as(node, "x/old");
    struct child watcher = child_start(watch_through_a_pause, NULL);
    child_hear(watcher);
    child_pause(watcher);
    for (int i = 0; i < 1000; i++) /* more news than the broker keeps for one node */
        ridl_close(provide_as(node, "x/brief"));
    ridl_close(old);
    provide_as(node, "x/new");
    child_resume(watcher);
    child_hear(watcher);
    provide_as(node, "x/last");
    assert_equal(child_wait(watcher), 0);
}

static void *resume_soon(void *broker)
{
    usleep(5000);
    kill(*(pid_t *)broker, SIGCONT);
    return NULL;
}

Test(providers, one_that_has_just_died_is_not_listed)
{
    deny_system_call("io_uring_setup"); /* epoll serves sockets in the order that they stirred */
    ridl_node *node = open_node("n");
    struct child broker = {.pid = test_domain_broker()};
    for (int round = 0; round < 10; round++) {
        struct child camera = start_camera("camera");
        ridl_node *busy = open_node("busy");
        for (int i = 0; i < 200; i++)
            connect_frames(busy, "nobody", NULL);
        void *first = provide_as(node, "x");
        child_pause(broker);
        ridl_close(first);
        close_node(busy); /* work for the broker between the listing and the death */
        child_kill(camera);
        pthread_t thread;
        assert_equal(pthread_create(&thread, NULL, resume_soon, &broker.pid), 0);
        cr_expect_str_empty(listing(node, NULL));
        pthread_join(thread, NULL);
    }
}
