#include "base/short_list.h"

#include "base/order.h"
#include "base/text.h"

void short_list_add(struct short_list *list, const char *name)
{
    list->count++;
    if (list->count > list->most)
        return;
    if (list->count > 1)
        buffer_add(&list->text, ", ");
    buffer_add(&list->text, name);
}

void short_list_add_word(struct short_list *list, const char *name)
{
    enum { MOST_BYTES = 1000 };
    struct buffer word = {0};
    text_shell_word(&word, name);
    if (list->text.length + word.length > MOST_BYTES)
        list->most = MINIMUM(list->most, list->count);
    short_list_add(list, buffer_text(&word));
    buffer_free(&word);
}

void short_list_add_words(struct short_list *list, const struct names *names)
{
    for (uint32_t i = 0; i < names_count(names); i++)
        short_list_add_word(list, names_text(names, i));
}

const char *short_list_finish(struct short_list *list)
{
    if (list->count > list->most)
        buffer_printf(&list->text, " and %zu more", list->count - list->most);
    return buffer_text(&list->text);
}

void short_list_free(struct short_list *list)
{
    buffer_free(&list->text);
}
