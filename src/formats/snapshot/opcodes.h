/* opcodes.h - the bytes that make a pickle, under the names that Python's pickletools gives them. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_OPCODES_H
#define TRACEPEAK_FORMATS_SNAPSHOT_OPCODES_H

/* Those of plain data, in protocols 2 to 5. */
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
static inline const char *opcodes_name_of_code(unsigned char byte)
{
    static const char *const names[256] = {
        ['c'] = "GLOBAL", [0x93] = "STACK_GLOBAL", ['R'] = "REDUCE",     ['b'] = "BUILD", ['i'] = "INST",
        ['o'] = "OBJ",    [0x81] = "NEWOBJ",       [0x92] = "NEWOBJ_EX", [0x82] = "EXT1", [0x83] = "EXT2",
        [0x84] = "EXT4",  ['P'] = "PERSID",        ['Q'] = "BINPERSID",
    };
    return names[byte];
}

#endif
