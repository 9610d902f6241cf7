#include "base/privacy.h"

#include <glib.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#define ALIAS_PREFIX "host-"

/* JSON may escape a slash, and doubles a backslash. */
#define SLASH "\\\\?/"
#define BACKSLASH "\\\\{1,2}"
#define NAME_PART "(?:[\\w.@\\x80-\\xff-]|\\\\u[0-9a-fA-F]{4})"
/* A path does not start within a word, another path or a closing tag. It may follow an escaped line break or
 * tab, and a compiler's option. */
#define PATH_START "(?:(?<![\\w./~<\\\\-])|(?<=\\\\[nt])|(?<=file://)|(?<=[ \"]-[A-Z]))"
#define HOME_AND_USER SLASH "(?:home\\d*|Users)" SLASH NAME_PART "++"
/* Deeper in a path, as in /opt/app/home/views.py, only a folder can be a user's. */
#define UNIX_HOME HOME_AND_USER "|(?:" SLASH NAME_PART "++){1,4}?" HOME_AND_USER "(?=" SLASH ")"
#define SEPARATOR "(?:" SLASH "|" BACKSLASH ")"
#define WINDOWS_HOME "[A-Za-z]:" SEPARATOR "[Uu]sers" SEPARATOR "(?: |" NAME_PART ")++"

enum { ALIAS_DIGITS = 8, LONGEST_HOST = 255, SHORTEST_PLAIN_HOST = 6 };

static GRegex *homes;
static char own_name[NAME_MAX + 1] = "home"; /* the last part of this user's home folder */

static void compile_homes(void)
{
    struct buffer pattern = {0};
    buffer_add(&pattern, PATH_START "(?:");
    const char *own = getenv("HOME");
    if (own && own[0] == '/' && own[1] != '\0' && strlen(own) < PATH_MAX) {
        char *name = g_path_get_basename(own);
        g_strlcpy(own_name, name, sizeof own_name);
        g_free(name);
        for (; *own; own++) {
            if (*own != '/')
                buffer_printf(&pattern, "\\x%02x", (unsigned char)*own);
            else if (own[1] != '\0')
                buffer_add(&pattern, SLASH);
        }
        buffer_add(&pattern, "(?!" NAME_PART ")|");
    }
    buffer_add(&pattern, UNIX_HOME "|" WINDOWS_HOME ")");
    homes = g_regex_new(buffer_text(&pattern), G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    buffer_free(&pattern);
}

void privacy_hide_homes(struct buffer *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_homes);
    /* Most of an export has no path, and these searches are many times faster. */
    struct slice all = buffer_slice(text);
    if (!slice_holds(all, "/") && !slice_holds(all, "\\"))
        return;
    if (!slice_holds(all, "home") && !slice_holds(all, "sers") && !slice_holds(all, own_name))
        return;
    char *hidden = g_regex_replace_literal(homes, buffer_text(text), (gssize)text->length, 0, "~", 0, NULL);
    text->length = 0;
    buffer_add(text, hidden);
    g_free(hidden);
}

static bool is_anonymous(struct slice host)
{
    bool is_alias = slice_starts(host, ALIAS_PREFIX) && host.length == strlen(ALIAS_PREFIX) + ALIAS_DIGITS &&
                    strspn(host.data + strlen(ALIAS_PREFIX), "0123456789abcdef") >= ALIAS_DIGITS;
    return is_alias || slice_is(host, "host") || slice_is(host, "localhost");
}

void privacy_write_host(struct buffer *out, struct slice host)
{
    if (is_anonymous(host)) {
        buffer_add_slice(out, host);
        return;
    }
    /* An alias is the same on every machine and in every version, since files that were made apart are read
     * together. */
    char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)host.data, host.length);
    buffer_printf(out, ALIAS_PREFIX "%.*s", ALIAS_DIGITS, digest);
    g_free(digest);
}

bool privacy_stands_for(const char *stored, const char *name)
{
    size_t alias_length = strlen(ALIAS_PREFIX) + ALIAS_DIGITS;
    if (strcmp(stored, name) == 0)
        return true;
    if (!g_str_has_prefix(stored, ALIAS_PREFIX) || strlen(stored) < alias_length ||
        !g_str_has_suffix(name, stored + alias_length))
        return false;
    struct buffer alias = {0};
    privacy_write_host(&alias,
                       (struct slice){.data = name, .length = strlen(name) - strlen(stored + alias_length)});
    bool is_same = strncmp(buffer_text(&alias), stored, alias_length) == 0;
    buffer_free(&alias);
    return is_same;
}

/* The longest of the hosts that ends at `end`, and starts a word no earlier than `from`; else empty. */
static struct slice find_host_before(const char *from, const char *end, const struct names *hosts)
{
    struct slice host = {.data = end};
    for (const char *start = end - 1; start >= from && end - start <= LONGEST_HOST; start--) {
        if (!g_ascii_isalnum(*start) && !strchr("._-", *start))
            break;
        bool starts_word = start == from || !g_ascii_isalnum(start[-1]);
        if (starts_word && names_find(hosts, slice_between(start, end)) != NAME_NONE)
            host = slice_between(start, end);
    }
    return host;
}

void privacy_hide_workers(struct buffer *text, const struct names *hosts)
{
    struct buffer out = {0};
    const char *copied = buffer_text(text);
    for (const char *at = copied; (at = strchr(at, '_')); at++) {
        if (!g_ascii_isdigit(at[1]) || at == copied)
            continue;
        struct slice host = find_host_before(copied, at, hosts);
        if (host.length == 0)
            continue;
        buffer_add_slice(&out, slice_between(copied, host.data));
        privacy_write_host(&out, host);
        copied = at;
    }
    buffer_add(&out, copied);
    buffer_free(text);
    *text = out;
}

static void hide_word(struct buffer *text, const char *host)
{
    /* A short name such as "gpu" or "true", or a number, is as likely to mean something else. */
    size_t length = strlen(host);
    if (length < SHORTEST_PLAIN_HOST || strspn(host, "0123456789.-") == length || strpbrk(host, "\"\\"))
        return;
    struct buffer out = {0};
    const char *copied = buffer_text(text);
    const char *end = copied + text->length;
    for (const char *at = copied; (at = memmem(at, (size_t)(end - at), host, length)); at += length) {
        const char *after = at + length;
        bool starts_word = at == text->data || !(g_ascii_isalnum(at[-1]) || at[-1] == '_' || at[-1] == '\\');
        bool ends_word = *after == '_' ? g_ascii_isdigit(after[1]) : !g_ascii_isalnum(*after);
        if (!starts_word || !ends_word || slice_starts(slice_between(after, end), "\":"))
            continue;
        buffer_add_slice(&out, slice_between(copied, at));
        privacy_write_host(&out, slice_of(host));
        copied = after;
    }
    buffer_add_slice(&out, slice_between(copied, end));
    buffer_free(text);
    *text = out;
}

void privacy_hide_host(struct buffer *text, const char *host)
{
    hide_word(text, host);
    char *without_domain = g_strndup(host, strcspn(host, "."));
    hide_word(text, without_domain);
    g_free(without_domain);
}
