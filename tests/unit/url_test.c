#include "harness.h"

#include "crawl/scope.h"

#include <arpa/inet.h>

/* The normal URL, or its key; or "-". */
static const char *resolve(const char *base, const char *reference, bool as_key)
{
    static char text[PM_URL_LIMIT + 1];
    pm_url_resolver resolver = {0};
    pm_url url;
    pm_error err;
    if (base) {
        url = pm_url_split(pm_slice_of(base));
        REQUIRE_OK(pm_url_set_base(&resolver, &url, &err));
    }
    pm_slice result = pm_slice_of("-");
    if (pm_url_resolve(&url, &resolver, pm_slice_of(reference), &err) == 0)
        result = as_key ? pm_url_key(&resolver, &url) : url.text;
    snprintf(text, sizeof text, "%.*s", PM_SLICE_ARGS(result));
    pm_url_resolver_free(&resolver);
    return text;
}

static void references_resolve_as_in_rfc_3986(void)
{
    static const char *const examples[][2] = {
        {"g", "/b/c/g"},
        {"./g", "/b/c/g"},
        {"g/", "/b/c/g/"},
        {"/g", "/g"},
        {"?y", "/b/c/d;p?y"},
        {"g?y", "/b/c/g?y"},
        {"#s", "/b/c/d;p?q"},
        {"g?y#s", "/b/c/g?y"},
        {";x", "/b/c/;x"},
        {"", "/b/c/d;p?q"},
        {".", "/b/c/"},
        {"./", "/b/c/"},
        {"..", "/b/"},
        {"../g", "/b/g"},
        {"../..", "/"},
        {"../../../g", "/g"},
        {"/./g", "/g"},
        {"/../g", "/g"},
        {"g.", "/b/c/g."},
        {"..g", "/b/c/..g"},
        {"./../g", "/b/g"},
        {"./g/.", "/b/c/g/"},
        {"g/../h", "/b/c/h"},
        {"g;x=1/../y", "/b/c/y"},
        {"g?y/../x", "/b/c/g?y/../x"},
        {"//a", "/"},
        {"?", "/b/c/d;p"},
        {"/g?u=http://z/", "/g?u=http://z/"},
    };
    for (size_t i = 0; i < PM_LENGTH(examples); i++) {
        char expected[64];
        snprintf(expected, sizeof expected, "http://a%s", examples[i][1]);
        EXPECT_TEXT(resolve("http://a/b/c/d;p?q", examples[i][0], false), expected);
    }
}

static void addresses_get_one_spelling(void)
{
    static const char *const examples[][2] = {
        {"HTTPS://Example.COM:443", "https://example.com/"},
        {"https://example.com:80?a", "https://example.com:80/?a"},
        {"//user:secret@other/", "http://other/"},
        {"http://[::1]:81/", "http://[::1]:81/"},
        {"http://0x7f.1/", "http://127.0.0.1/"},
        {" /a b\r\n/é?c d ", "http://a/a%20b/%C3%A9?c%20d"},
        {"/%7e%2f%c3%a9%00/100%/%zz", "http://a/~%2F%C3%A9%00/100%25/%25zz"},
        {"/x/%2E%2e/y", "http://a/y"},
        {"\\x\\y?\\", "http://a/x/y?%5C"},
        {"mailto:a@b", "-"},
        {"javascript:go('/x')", "-"},
        {"file:///etc/hostname", "-"},
        {"ftp://a/", "-"},
        {"http://a%0d%0aX/", "-"},
        {"http://a:99999/", "-"},
        {"http://", "-"},
    };
    for (size_t i = 0; i < PM_LENGTH(examples); i++)
        EXPECT_TEXT(resolve("http://a/", examples[i][0], false), examples[i][1]);
    EXPECT_TEXT(resolve(NULL, "example.com", false), "-");
    EXPECT_TEXT(resolve(NULL, "", false), "-");
    char longest[PM_URL_LIMIT + 2];
    snprintf(longest, sizeof longest, "http://a/%0*d", PM_URL_LIMIT - 8, 0);
    EXPECT_TEXT(resolve(NULL, longest, false), "-");
    longest[PM_URL_LIMIT] = '\0';
    EXPECT_TEXT(resolve(NULL, longest, false), longest);
}

static void keys_ignore_the_order_of_parameters(void)
{
    EXPECT_TEXT(resolve(NULL, "HTTP://Example.com:80/a/../%7eb?z=1&a=2#f", true),
                "http://example.com/~b?a=2&z=1");
    EXPECT_TEXT(resolve(NULL, "http://a/?s=2&b&s=1", true), "http://a/?b&s=2&s=1");
    EXPECT_TEXT(resolve(NULL, "http://a/?z=1&a=2", false), "http://a/?z=1&a=2");
}

static void draw_reference(char reference[128], size_t most)
{
    static const char *const pieces[] = {"http://", "//", "/",  "..", ".",  "%",  "%2e", "%41",
                                         "?",       "#",  "&",  ":",  "@",  "B",  "é",   " ",
                                         "\n",      "\\", "80", "[",  "\"", "%0", "*",   "%2F"};
    reference[0] = '\0';
    for (size_t size = 0, left = random_below(most + 1); left > 0; left--)
        size +=
            (size_t)snprintf(reference + size, 16, "%s", pieces[random_below(PM_LENGTH(pieces))]);
}

static void one_fingerprint_means_one_url(void)
{
    static const char *const bases[] = {"http://a/b/c?d/e", "http://a/b/c?f", "http://a/b/",
                                        "http://a/g/", "https://a/b/"};
    pm_url_resolver resolver = {0};
    size_t shared = 0;
    for (int turn = 0; turn < 20000; turn++) {
        char reference[128];
        char urls[2][256];
        uint64_t fingerprints[2];
        draw_reference(reference, 4);
        for (size_t i = 0; i < 2; i++) {
            const char *base = bases[random_below(PM_LENGTH(bases))];
            pm_url url = pm_url_split(pm_slice_of(base));
            pm_url_set_base(&resolver, &url, NULL);
            fingerprints[i] = pm_url_fingerprint(&resolver, pm_slice_of(reference));
            snprintf(urls[i], sizeof urls[i], "%.255s", resolve(base, reference, false));
        }
        shared += fingerprints[0] == fingerprints[1];
        if (fingerprints[0] == fingerprints[1])
            EXPECT_TEXT(urls[0], urls[1]);
    }
    CU_ASSERT(shared > 5000);
    pm_url_resolver_free(&resolver);
}

static void a_normal_url_is_plain_and_stays_as_it_is(void)
{
    for (int turn = 0; turn < 20000; turn++) {
        char reference[128];
        draw_reference(reference, 8);
        char normal[256];
        snprintf(normal, sizeof normal, "%.255s", resolve("http://a/b/c?d", reference, false));
        for (const char *at = normal; *at; at++)
            REQUIRE(*at > ' ' && *at != '#' && *at != '\\');
        EXPECT_TEXT(resolve(NULL, normal, false), normal);
    }
}

static void the_scope_holds_just_its_hosts(void)
{
    static const struct {
        const char *url;
        pm_standing standing;
    } examples[] = {
        {"https://seed.test/a", PM_NAMED},           {"http://seed.test:81/", PM_OUT_OF_SCOPE},
        {"http://www.seed.test/", PM_OUT_OF_SCOPE},  {"http://seed.test.evil/", PM_OUT_OF_SCOPE},
        {"http://named.test:81/", PM_NAMED},         {"http://a.b.wide.test/", PM_IN_SCOPE},
        {"http://worldwide.test/", PM_OUT_OF_SCOPE},
    };
    pm_scope scope = {0};
    pm_error err;
    pm_url url = pm_url_split(pm_slice_of("http://seed.test/"));
    REQUIRE_OK(pm_scope_add(&scope, &url, &err));
    REQUIRE_OK(pm_scope_add_host(&scope, "Named.test:81", &err));
    REQUIRE_OK(pm_scope_add_host(&scope, "*.WIDE.test", &err));
    for (size_t i = 0; i < PM_LENGTH(examples); i++) {
        url = pm_url_split(pm_slice_of(examples[i].url));
        CU_ASSERT(pm_scope_standing(&scope, &url) == examples[i].standing);
    }
    CU_ASSERT(pm_scope_add_host(&scope, "http://a/", &err) == PM_EINVAL);
    CU_ASSERT(pm_scope_add_host(&scope, "a*", &err) == PM_EINVAL);
    REQUIRE_OK(pm_scope_add_host(&scope, "*", &err));
    CU_ASSERT(pm_scope_standing(&scope, &url) == PM_IN_SCOPE);
    pm_scope_free(&scope);
}

/* It only classifies the number: no socket is opened. */
static bool is_public(const char *text)
{
    struct sockaddr_in four = {.sin_family = AF_INET};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    if (inet_pton(AF_INET, text, &four.sin_addr) == 1)
        return pm_address_is_public((struct sockaddr *)&four);
    REQUIRE(inet_pton(AF_INET6, text, &six.sin6_addr) == 1);
    return pm_address_is_public((struct sockaddr *)&six);
}

static void private_addresses_are_known(void)
{
    static const char *const private[] = {
        "0.0.0.0",     "10.1.2.3",  "100.127.0.1", "127.9.9.9",    "169.254.1.1",      "172.31.0.1",
        "192.168.0.1", "192.0.0.8", "224.0.0.1",   "::1",          "::ffff:127.0.0.1", "::",
        "fe80::1",     "fd00::1",   "ff02::1",     "2002:a00:1::", "64:ff9b::10.0.0.1"};
    static const char *const public[] = {"203.0.113.1", "172.32.0.1", "100.128.0.1", "2001:db8::1",
                                         "::ffff:203.0.113.1"};
    for (size_t i = 0; i < PM_LENGTH(private); i++)
        EXPECT_TEXT(is_public(private[i]) ? private[i] : "", "");
    for (size_t i = 0; i < PM_LENGTH(public); i++)
        EXPECT_TEXT(is_public(public[i]) ? public[i] : "", public[i]);
}

static void hosts_are_dealt_evenly_whatever_their_port(void)
{
    unsigned shares[5] = {0};
    for (unsigned i = 0; i < 5000; i++) {
        char plain[64];
        char other[64];
        snprintf(plain, sizeof plain, "http://host%u.test/", i);
        snprintf(other, sizeof other, "https://host%u.test:8443/a:b", i);
        unsigned owner = pm_host_owner(pm_url_split(pm_slice_of(plain)).host, 5);
        REQUIRE(owner < 5 && owner == pm_host_owner(pm_url_split(pm_slice_of(other)).host, 5));
        REQUIRE(pm_host_owner(pm_url_split(pm_slice_of(plain)).host, 5 * 3) / 3 == owner);
        shares[owner]++;
    }
    for (size_t i = 0; i < PM_LENGTH(shares); i++)
        CU_ASSERT(shares[i] > 900 && shares[i] < 1100);
}

CU_TestInfo url_tests[] = {
    TEST(references_resolve_as_in_rfc_3986),
    TEST(addresses_get_one_spelling),
    TEST(keys_ignore_the_order_of_parameters),
    TEST(a_normal_url_is_plain_and_stays_as_it_is),
    TEST(one_fingerprint_means_one_url),
    TEST(the_scope_holds_just_its_hosts),
    TEST(private_addresses_are_known),
    TEST(hosts_are_dealt_evenly_whatever_their_port),
    CU_TEST_INFO_NULL,
};
