#include "formats/snapshot/pickle.h"

#include "base/alloc.h"
#include "base/units.h"
#include "input/read_buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The opcodes, under the names that Python's pickletools gives them */

/* These are the opcodes of plain data in protocols 2 to 5. */
enum opcode {
    OP_PROTO = 0x80,
    OP_FRAME = 0x95,
    OP_STOP = '.',
    OP_MARK = '(',

    OP_MEMOIZE = 0x94,
    OP_BINPUT = 'q',
    OP_LONG_BINPUT = 'r',
    OP_BINGET = 'h',
    OP_LONG_BINGET = 'j',

    OP_NONE = 'N',
    OP_NEWTRUE = 0x88,
    OP_NEWFALSE = 0x89,
    OP_BININT = 'J',
    OP_BININT1 = 'K',
    OP_BININT2 = 'M',
    OP_LONG1 = 0x8a,
    OP_BINFLOAT = 'G',
    OP_SHORT_BINUNICODE = 0x8c,
    OP_BINUNICODE = 'X',
    OP_BINUNICODE8 = 0x8d,
    OP_SHORT_BINBYTES = 'C',
    OP_BINBYTES = 'B',
    OP_BINBYTES8 = 0x8e,

    OP_EMPTY_LIST = ']',
    OP_APPEND = 'a',
    OP_APPENDS = 'e',
    OP_EMPTY_DICT = '}',
    OP_SETITEM = 's',
    OP_SETITEMS = 'u',
    OP_EMPTY_TUPLE = ')',
    OP_TUPLE = 't',
    OP_TUPLE1 = 0x85,
    OP_TUPLE2 = 0x86,
    OP_TUPLE3 = 0x87,
    OP_EMPTY_SET = 0x8f,
    OP_ADDITEMS = 0x90,
    OP_FROZENSET = 0x91,
};

/* The name of an opcode that imports, calls or builds an object; NULL for any other byte. */
static inline const char *name_of_code_opcode(unsigned char byte)
{
    static const char *const names[256] = {
        ['c'] = "GLOBAL", [0x93] = "STACK_GLOBAL", ['R'] = "REDUCE",     ['b'] = "BUILD", ['i'] = "INST",
        ['o'] = "OBJ",    [0x81] = "NEWOBJ",       [0x92] = "NEWOBJ_EX", [0x82] = "EXT1", [0x83] = "EXT2",
        [0x84] = "EXT4",  ['P'] = "PERSID",        ['Q'] = "BINPERSID",
    };
    return names[byte];
}

/* The state of Python's pickle machine */

enum { FIRST_PROTOCOL = 2, LAST_PROTOCOL = 5, CHUNK_BYTES = 256 * 1024 };

/* A memo is a tag above a number. */
enum { MEMO_NUMBER_BITS = 28 };

/* The kind of container that a value can still be filled as. A second reference to a container cannot be
 * filled, and no pickler asks for that. */
enum container { CONTAINER_NONE, CONTAINER_LIST, CONTAINER_DICT, CONTAINER_SET };

struct machine {
    const struct pickle_reader *reader;
    struct read_buffer input;
    struct error *error;
    ARRAY(struct pickle_value) stack;
    ARRAY(uint32_t) memos;
    size_t marks[PICKLE_MOST_MARKS]; /* the stack's height at each */
    size_t mark_count;
    bool has_stopped;
    bool is_left_unread;
};

bool pickle_probe(struct slice head)
{
    if (head.length < 2 || (unsigned char)head.data[0] != OP_PROTO)
        return false;
    return head.data[1] >= FIRST_PROTOCOL && head.data[1] <= LAST_PROTOCOL;
}

/* Refusals, which all return false */

static uint64_t offset_of(const struct machine *machine)
{
    return read_buffer_offset(&machine->input, machine->input.next);
}

static bool refuse_damage(const struct machine *machine, const char *fault)
{
    error_set(machine->error, "its pickle is damaged: %s, before byte %" PRIu64, fault, offset_of(machine));
    error_advise(machine->error, "copy or dump it again, in binary mode");
    return false;
}

static bool refuse_excess(const struct machine *machine, int64_t limit, const char *what)
{
    error_set(machine->error, "its pickle has more than %s %s, which is the limit", units_count(limit).text,
              what);
    error_advise(machine->error, "dump it with torch.cuda.memory._dump_snapshot, and a lower max_entries");
    return false;
}

static bool refuse_opcode(const struct machine *machine, unsigned char opcode)
{
    const char *name = name_of_code_opcode(opcode);
    if (!name)
        return refuse_damage(machine, "a byte is no opcode of plain data");
    error_set(machine->error,
              "its pickle is more than data: the opcode %s at byte %" PRIu64
              " would import or run code, and is refused",
              name, offset_of(machine) - 1);
    error_advise(machine->error, "dump the snapshot alone, with torch.cuda.memory._dump_snapshot");
    return false;
}

static bool refuse_end(const struct machine *machine)
{
    if (machine->input.failed) {
        *machine->error = machine->input.failure;
        return false;
    }
    error_set(machine->error, "its pickle is cut short after %s",
              units_amount((int64_t)machine->input.end_offset, "byte").text);
    error_advise(machine->error, "a history can be read only from its end, so copy or dump it again");
    return false;
}

/* The input */

static bool read_more(struct machine *machine, size_t count)
{
    struct read_buffer *input = &machine->input;
    if (machine->reader->most_bytes > 0 && input->end_offset > machine->reader->most_bytes) {
        machine->is_left_unread = true;
        return false;
    }
    while (read_buffer_held(input) < count && !input->ended)
        read_buffer_more(input);
    if (read_buffer_held(input) < count)
        return refuse_end(machine);
    return true;
}

/* Makes sure that so many bytes are held. */
static inline bool hold(struct machine *machine, size_t count)
{
    return read_buffer_held(&machine->input) >= count || read_more(machine, count);
}

/* The number in the first 1 to 8 bytes, the lowest first. It reads 8, for which the input has a margin. */
static inline uint64_t unsigned_at(const char *bytes, size_t length)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word & (UINT64_MAX >> (64 - 8 * length));
}

/* The same in two's complement. */
static inline int64_t signed_at(const char *bytes, size_t length)
{
    uint64_t sign = UINT64_C(1) << (8 * length - 1);
    return (int64_t)((unsigned_at(bytes, length) ^ sign) - sign);
}

static inline bool read_number(struct machine *machine, size_t length, uint64_t *number)
{
    if (!hold(machine, length))
        return false;
    *number = unsigned_at(machine->input.next, length);
    machine->input.next += length;
    return true;
}

/* The bytes that follow their own count. They are valid until more is read. */
static inline bool read_counted(struct machine *machine, size_t count_length, struct slice *bytes)
{
    uint64_t count;
    if (!read_number(machine, count_length, &count))
        return false;
    if (count > PICKLE_LONGEST_TEXT)
        return refuse_excess(machine, PICKLE_LONGEST_TEXT, "bytes in one text");
    if (!hold(machine, count))
        return false;
    *bytes = (struct slice){.data = machine->input.next, .length = count};
    machine->input.next += count;
    return true;
}

/* The stack */

/* Member by member, since compilers build a whole struct elsewhere first and then stall on its copy. */
static inline void set_value(struct pickle_value *value, uint16_t tag, int64_t number)
{
    value->number = number;
    value->tag = tag;
    value->container = CONTAINER_NONE;
    value->memo = 0;
}

static inline bool push(struct machine *machine, uint16_t tag, int64_t number)
{
    if (machine->stack.count == PICKLE_MOST_WAITING)
        return refuse_excess(machine, PICKLE_MOST_WAITING, "objects outside any container");
    set_value(ARRAY_PUSH(machine->stack), tag, number);
    return true;
}

static bool push_container(struct machine *machine, enum container container, uint16_t tag)
{
    if (!push(machine, tag, 0))
        return false;
    ARRAY_LAST(machine->stack).container = (uint16_t)container;
    return true;
}

/* Objects below the latest MARK are out of reach until that is popped. */
static size_t count_in_reach(const struct machine *machine)
{
    size_t floor = machine->mark_count > 0 ? machine->marks[machine->mark_count - 1] : 0;
    return machine->stack.count - floor;
}

static bool push_mark(struct machine *machine)
{
    if (machine->mark_count == PICKLE_MOST_MARKS)
        return refuse_excess(machine, PICKLE_MOST_MARKS, "levels of nesting");
    machine->marks[machine->mark_count] = machine->stack.count;
    machine->mark_count++;
    return true;
}

/* Pops the latest MARK, and sets `count` to the number of objects above it. */
static bool pop_mark(struct machine *machine, size_t *count)
{
    if (machine->mark_count == 0)
        return refuse_damage(machine, "a mark is missing");
    *count = count_in_reach(machine);
    machine->mark_count--;
    return true;
}

/* Numbers and texts */

static inline bool push_unsigned(struct machine *machine, size_t length)
{
    uint64_t number;
    return read_number(machine, length, &number) && push(machine, PICKLE_INTEGER, (int64_t)number);
}

static bool push_signed_word(struct machine *machine)
{
    uint64_t number;
    return read_number(machine, sizeof(int32_t), &number) && push(machine, PICKLE_INTEGER, (int32_t)number);
}

/* The digits are in two's complement, so from 2^63 on a number has a ninth byte, which is 0. */
static bool push_long(struct machine *machine)
{
    struct slice digits;
    if (!read_counted(machine, 1, &digits))
        return false;
    if (digits.length == sizeof(uint64_t) + 1 && digits.data[sizeof(uint64_t)] == 0)
        digits.length--;
    if (digits.length > sizeof(uint64_t))
        return push(machine, PICKLE_OTHER, 0);
    return push(machine, PICKLE_INTEGER, digits.length > 0 ? signed_at(digits.data, digits.length) : 0);
}

static bool push_float(struct machine *machine)
{
    uint64_t unused;
    return read_number(machine, sizeof(double), &unused) && push(machine, PICKLE_OTHER, 0);
}

static inline bool push_text(struct machine *machine, size_t count_length)
{
    struct slice text;
    return read_counted(machine, count_length, &text) &&
           push(machine, PICKLE_TEXT, names_add(machine->reader->texts, text));
}

static bool push_bytes(struct machine *machine, size_t count_length)
{
    struct slice unused;
    return read_counted(machine, count_length, &unused) && push(machine, PICKLE_OTHER, 0);
}

/* The memo */

static uint32_t memo_of(const struct pickle_value *value)
{
    bool fits =
        value->tag < PICKLE_FIRST_UNSHARED_TAG && value->number >= 0 && value->number < PICKLE_MOST_MEMOS;
    if (!fits)
        return (uint32_t)PICKLE_LOST << MEMO_NUMBER_BITS;
    return (uint32_t)value->tag << MEMO_NUMBER_BITS | (uint32_t)value->number;
}

static inline void set_from_memo(struct pickle_value *value, uint32_t memo)
{
    set_value(value, (uint16_t)(memo >> MEMO_NUMBER_BITS), memo & (PICKLE_MOST_MEMOS - 1));
}

static inline bool remember_at(struct machine *machine, uint64_t place)
{
    if (count_in_reach(machine) == 0)
        return refuse_damage(machine, "there is no object to remember");
    /* Picklers number them in turn, from 0 or from 1. A leap would cost memory that the file has not paid
     * for. */
    if (place > machine->memos.count + 1)
        return refuse_damage(machine, "the numbers of its objects leap");
    if (place >= PICKLE_MOST_MEMOS)
        return refuse_excess(machine, PICKLE_MOST_MEMOS, "objects");
    while (machine->memos.count <= place)
        *ARRAY_PUSH(machine->memos) = memo_of(&(struct pickle_value){.tag = PICKLE_LOST});
    struct pickle_value *value = &ARRAY_LAST(machine->stack);
    value->memo = (uint32_t)place + 1;
    machine->memos.items[place] = memo_of(value);
    return true;
}

static bool remember(struct machine *machine, size_t place_length)
{
    uint64_t place;
    return read_number(machine, place_length, &place) && remember_at(machine, place);
}

static inline bool recall(struct machine *machine, size_t place_length)
{
    uint64_t place;
    if (!read_number(machine, place_length, &place))
        return false;
    if (place >= machine->memos.count)
        return refuse_damage(machine, "it refers to an object that it does not have");
    struct pickle_value value;
    set_from_memo(&value, machine->memos.items[place]);
    return push(machine, value.tag, value.number);
}

/* A shortcut for runs of references and integers, which are most of a snapshot's opcodes. It keeps the
 * machine's state in registers, of which it has enough only out of line. It stops at any other opcode, at any
 * fault, and near the end of the held bytes or of the stack's room. run_opcode goes on from there. */
static __attribute__((noinline)) void push_short_items(struct machine *machine)
{
    enum { SHORTEST_ITEM = 2, LONGEST_ITEM = 2 + sizeof(uint64_t) };
    size_t room = MINIMUM(machine->stack.capacity, PICKLE_MOST_WAITING) - machine->stack.count;
    /* So many bytes cannot hold more items than there is room for. */
    size_t usable = MINIMUM(read_buffer_held(&machine->input), SHORTEST_ITEM * room);
    if (usable <= LONGEST_ITEM)
        return;
    const char *next = machine->input.next;
    const char *end = next + usable - LONGEST_ITEM;
    struct pickle_value *top = machine->stack.items + machine->stack.count;
    const uint32_t *memos = machine->memos.items;
    size_t memo_count = machine->memos.count;
    for (; next < end; top++) {
        unsigned char opcode = (unsigned char)next[0];
        size_t operand = (unsigned char)next[1]; /* its first byte */
        if (opcode == OP_BINGET && operand < memo_count) {
            set_from_memo(top, memos[operand]);
            next += 2;
        } else if (opcode == OP_LONG_BINGET && unsigned_at(next + 1, 4) < memo_count) {
            set_from_memo(top, memos[unsigned_at(next + 1, 4)]);
            next += 5;
        } else if (opcode == OP_LONG1 && operand >= 1 && operand <= sizeof(uint64_t)) {
            set_value(top, PICKLE_INTEGER, signed_at(next + 2, operand));
            next += 2 + operand;
        } else if (opcode == OP_BININT1) {
            set_value(top, PICKLE_INTEGER, (int64_t)operand);
            next += 2;
        } else if (opcode == OP_BININT) {
            set_value(top, PICKLE_INTEGER, signed_at(next + 1, 4));
            next += 5;
        } else if (opcode == OP_BININT2) {
            set_value(top, PICKLE_INTEGER, (int64_t)unsigned_at(next + 1, 2));
            next += 3;
        } else {
            break;
        }
    }
    machine->input.next = next;
    machine->stack.count = (size_t)(top - machine->stack.items);
}

/* Containers */

/* Gives the top `count` objects to the container below them. */
static bool fill(struct machine *machine, enum container container, size_t count)
{
    if (count_in_reach(machine) <= count)
        return refuse_damage(machine, "items have no container");
    machine->stack.count -= count;
    struct pickle_value *filled = &ARRAY_LAST(machine->stack);
    const struct pickle_value *items = filled + 1;
    if (filled->container != container || (container == CONTAINER_DICT && count % 2 != 0))
        return refuse_damage(machine, "items do not fit their container");
    if (count == 0 || container == CONTAINER_SET)
        return true;

    const struct pickle_reader *reader = machine->reader;
    bool is_filled = container == CONTAINER_LIST
                         ? reader->fill_list(reader->context, filled, items, count, machine->error)
                         : reader->fill_dict(reader->context, filled, items, count, machine->error);
    /* Python remembers a container before it fills it. */
    if (filled->memo > 0)
        machine->memos.items[filled->memo - 1] = memo_of(filled);
    return is_filled;
}

static bool fill_from_mark(struct machine *machine, enum container container)
{
    size_t count;
    return pop_mark(machine, &count) && fill(machine, container, count);
}

static bool make_tuple(struct machine *machine, size_t count)
{
    if (count_in_reach(machine) < count)
        return refuse_damage(machine, "a tuple lacks items");
    machine->stack.count -= count;
    struct pickle_value tuple = {.tag = PICKLE_EMPTY_LIST};
    const struct pickle_reader *reader = machine->reader;
    if (count > 0 && !reader->fill_list(reader->context, &tuple, machine->stack.items + machine->stack.count,
                                        count, machine->error))
        return false;
    return push(machine, tuple.tag, tuple.number);
}

static bool make_tuple_from_mark(struct machine *machine)
{
    size_t count;
    return pop_mark(machine, &count) && make_tuple(machine, count);
}

static bool make_frozen_set(struct machine *machine)
{
    size_t count;
    if (!pop_mark(machine, &count))
        return false;
    machine->stack.count -= count;
    return push(machine, PICKLE_OTHER, 0);
}

/* Running the opcodes */

static bool stop(struct machine *machine)
{
    if (machine->stack.count != 1 || machine->mark_count != 0)
        return refuse_damage(machine, "it ends without its one object");
    machine->has_stopped = true;
    return true;
}

static inline bool run_opcode(struct machine *machine, unsigned char opcode)
{
    uint64_t unused;
    switch (opcode) {
    case OP_PROTO:
        return read_number(machine, 1, &unused);
    case OP_FRAME:
        return read_number(machine, 8, &unused);
    case OP_STOP:
        return stop(machine);
    case OP_MARK:
        return push_mark(machine);

    case OP_MEMOIZE:
        return remember_at(machine, machine->memos.count);
    case OP_BINPUT:
        return remember(machine, 1);
    case OP_LONG_BINPUT:
        return remember(machine, 4);
    case OP_BINGET:
        return recall(machine, 1);
    case OP_LONG_BINGET:
        return recall(machine, 4);

    case OP_NONE:
        return push(machine, PICKLE_OTHER, 0);
    case OP_NEWTRUE:
        return push(machine, PICKLE_INTEGER, 1);
    case OP_NEWFALSE:
        return push(machine, PICKLE_INTEGER, 0);
    case OP_BININT:
        return push_signed_word(machine);
    case OP_BININT1:
        return push_unsigned(machine, 1);
    case OP_BININT2:
        return push_unsigned(machine, 2);
    case OP_LONG1:
        return push_long(machine);
    case OP_BINFLOAT:
        return push_float(machine);
    case OP_SHORT_BINUNICODE:
        return push_text(machine, 1);
    case OP_BINUNICODE:
        return push_text(machine, 4);
    case OP_BINUNICODE8:
        return push_text(machine, 8);
    case OP_SHORT_BINBYTES:
        return push_bytes(machine, 1);
    case OP_BINBYTES:
        return push_bytes(machine, 4);
    case OP_BINBYTES8:
        return push_bytes(machine, 8);

    case OP_EMPTY_LIST:
        return push_container(machine, CONTAINER_LIST, PICKLE_EMPTY_LIST);
    case OP_APPEND:
        return fill(machine, CONTAINER_LIST, 1);
    case OP_APPENDS:
        return fill_from_mark(machine, CONTAINER_LIST);
    case OP_EMPTY_DICT:
        return push_container(machine, CONTAINER_DICT, PICKLE_EMPTY_DICT);
    case OP_SETITEM:
        return fill(machine, CONTAINER_DICT, 2);
    case OP_SETITEMS:
        return fill_from_mark(machine, CONTAINER_DICT);
    case OP_EMPTY_TUPLE:
        return make_tuple(machine, 0);
    case OP_TUPLE:
        return make_tuple_from_mark(machine);
    case OP_TUPLE1:
        return make_tuple(machine, 1);
    case OP_TUPLE2:
        return make_tuple(machine, 2);
    case OP_TUPLE3:
        return make_tuple(machine, 3);
    case OP_EMPTY_SET:
        return push_container(machine, CONTAINER_SET, PICKLE_OTHER);
    case OP_ADDITEMS:
        return fill_from_mark(machine, CONTAINER_SET);
    case OP_FROZENSET:
        return make_frozen_set(machine);
    default:
        return refuse_opcode(machine, opcode);
    }
}

static bool run_to_end(struct machine *machine, struct pickle_result *result)
{
    while (!machine->has_stopped) {
        /* If nothing is held, this reads a NUL of the margin. */
        if (*machine->input.next == OP_BINGET || *machine->input.next == OP_LONG_BINGET)
            push_short_items(machine);
        uint64_t opcode;
        if (!read_number(machine, 1, &opcode) || !run_opcode(machine, (unsigned char)opcode))
            return false;
    }
    /* Only at its very end does compressed data show that it is whole. */
    if (read_buffer_held(&machine->input) == 0)
        read_buffer_more(&machine->input);
    if (machine->input.failed)
        return refuse_end(machine);
    *result = (struct pickle_result){.root = ARRAY_LAST(machine->stack),
                                     .has_more = read_buffer_held(&machine->input) > 0};
    return true;
}

bool pickle_read(struct source *source, const struct pickle_reader *reader, struct pickle_result *result,
                 struct error *error)
{
    struct machine machine = {.reader = reader, .error = error};
    read_buffer_open(&machine.input, source, CHUNK_BYTES);
    bool is_read = run_to_end(&machine, result);
    result->is_left_unread = machine.is_left_unread;
    read_buffer_close(&machine.input);
    free(machine.stack.items);
    free(machine.memos.items);
    return is_read;
}
