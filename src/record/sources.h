/* sources.h - the recorder's Python, which build-aux/embed makes from the files beside this one. */
#ifndef TRACEPEAK_RECORD_SOURCES_H
#define TRACEPEAK_RECORD_SOURCES_H

/* Each ends in a NUL. */
extern const unsigned char record_sitecustomize[];
extern const unsigned char record_recorder[];
extern const unsigned char record_steps[];
extern const unsigned char record_models[];
extern const unsigned char record_tensors[];
extern const unsigned char record_process[];
extern const unsigned char record_profiler[];
extern const unsigned char record_trace_file[];
extern const unsigned char record_levels[];
extern const unsigned char record_missed_frees[];

#endif
