/* What a crawler parses; nothing is fetched. An input is a byte that chooses the parser, a line
 * with an address, and a file. */
#include "fuzz.h"

#include "crawl/robots.h"
#include "crawl/sitemap.h"
#include "crawl/url.h"
#include "html/links.h"
#include "input/lines.h"

/* A normal address is its own normal form. */
static void check_reference(pm_url_resolver *resolver, pm_slice reference)
{
    pm_url url, again;
    pm_url_fingerprint(resolver, reference);
    if (pm_url_resolve(&url, resolver, reference, NULL) < 0)
        return;
    REQUIRE(url.text.size <= PM_URL_LIMIT && url.host.size > 0 && *url.target.data == '/');
    pm_url_key(resolver, &url);
    pm_url_resolver other = {0};
    REQUIRE(pm_url_resolve(&again, &other, url.text, NULL) == 0);
    REQUIRE(pm_slice_equal(url.text, again.text));
    pm_url_resolver_free(&other);
}

static int take_link(void *resolver, const pm_html_link *link, pm_error *err)
{
    (void)err;
    REQUIRE(link->value.data[link->value.size] == '\0');
    pm_html_list_has(link->rel, "nofollow");
    check_reference(resolver, link->value);
    return 0;
}

static void check_robots(pm_slice file, pm_slice target)
{
    pm_robots robots = {0};
    pm_buffer scratch = {0};
    REQUIRE(pm_robots_parse(&robots, file, PM_ROBOT_NAME, NULL) == 0);
    REQUIRE(robots.delay >= 0 && pm_robots_allow(&robots, target, &scratch, NULL) >= 0);
    pm_robots_free(&robots);
    pm_buffer_free(&scratch);
}

static void check_sitemap(pm_slice file)
{
    pm_buffer addresses = {0};
    bool is_index;
    pm_error err;
    REQUIRE(pm_sitemap_parse(&addresses, &is_index, file, &err) != PM_ENOMEM);
    pm_buffer_free(&addresses);
}

void fuzz_crawl(pm_slice input, const char *const *kinds)
{
    enum { REFERENCE, PAGE, ROBOTS, SITEMAP, PARSERS };
    (void)kinds;
    unsigned parser = take_choice(&input) % PARSERS;
    pm_url_resolver resolver = {0};
    pm_url base = pm_url_split(pm_slice_of("http://example.org/"));
    if (pm_url_resolve(&base, &resolver, pm_take_line(&input), NULL) == 0) {
        REQUIRE(pm_url_set_base(&resolver, &base, NULL) == 0);
        if (parser == ROBOTS)
            check_robots(input, base.target);
    }
    if (parser == REFERENCE)
        check_reference(&resolver, input);
    else if (parser == PAGE)
        REQUIRE(pm_html_links(input, take_link, &resolver, NULL) == 0);
    else if (parser == SITEMAP)
        check_sitemap(input);
    pm_url_resolver_free(&resolver);
}
