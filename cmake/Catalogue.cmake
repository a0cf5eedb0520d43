# Reads each lesson's facts from its opening comment, and each exercise's from its exercise.md.
# Nothing else parses an exercise's head: the runner reads the result from catalogue.json.
# docs/kit.md and CONTRIBUTING.md describe the lines.

# The lines "- FACT: ..." that an exercise.md may have under its title.
set(ladder_exercise_facts Sort Needs Flags Links Ladder After)
set(LADDER_EXERCISES "" CACHE PATH "A folder of your own exercises, to add to the course's")

# A folder name may hold the characters that a glob gives meaning to.
function(ladder_escape_glob folder result)
  string(REGEX REPLACE "([][*?])" "[\\1]" folder "${folder}")
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()
ladder_escape_glob("${PROJECT_SOURCE_DIR}" ladder_glob_root)

# The words after "// LABEL:" or "- LABEL:" in `head`.
function(ladder_head_words head label result)
  set(words "")
  if(head MATCHES "(//|-) ${label}: ([^\n]*)")
    string(REGEX MATCHALL "[^ ,`\r]+" words "${CMAKE_MATCH_2}")
  endif()
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# Moves a word such as sm_75 out of `needs`, into `least_sm`.
macro(ladder_split_off_least_sm)
  set(least_sm 50)
  if(needs MATCHES "sm_(90a|[0-9]+)")
    set(least_sm ${CMAKE_MATCH_1})
    list(FILTER needs EXCLUDE REGEX "^sm_")
  endif()
endmacro()

# Sets ladder_lessons to the names, and for each NAME:
#   NAME_source, NAME_chapter   src/2_advanced/05_shared_memory.cu, advanced
#   NAME_title                  Shared memory
#   NAME_flags, NAME_links      the Build line's compiler flags, and its -l names
#   NAME_needs, NAME_optional   libraries, and "gpu" where the simulator will not do
#   NAME_least_sm               the least compute capability
function(ladder_read_lessons)
  file(GLOB sources CONFIGURE_DEPENDS "${ladder_glob_root}/src/[0-9]_*/[0-9][0-9]_*.cu")
  set(names "")
  foreach(source IN LISTS sources)
    string(REGEX MATCH "/[0-9]_([^/]+)/([^/]+)\\.cu$" ignored "${source}")
    set(name ${CMAKE_MATCH_2})
    set(${name}_chapter ${CMAKE_MATCH_1} PARENT_SCOPE)
    set(${name}_source "${source}" PARENT_SCOPE)
    list(APPEND names ${name})

    file(READ "${source}" head LIMIT 4000)
    string(REGEX MATCH "^// Lesson [0-9]+: ([^\n]*)" ignored "${head}")
    set(title "${CMAKE_MATCH_1}")
    ladder_head_words("${head}" Build flags)
    ladder_head_words("${head}" Needs needs)
    ladder_head_words("${head}" Optional optional)
    if(NOT flags)
      message(FATAL_ERROR "${source} has no '// Build:' line in its opening comment")
    endif()

    set(links ${flags})
    list(FILTER links INCLUDE REGEX "^-l")
    list(FILTER links EXCLUDE REGEX "^-lineinfo$")
    list(TRANSFORM links REPLACE "^-l" "")
    list(FILTER flags INCLUDE REGEX "^-")
    list(FILTER flags EXCLUDE REGEX "^-(o$|l|arch|gencode|std)")
    ladder_split_off_least_sm()
    foreach(fact title flags links needs optional least_sm)
      set(${name}_${fact} "${${fact}}" PARENT_SCOPE)
    endforeach()
  endforeach()
  set(ladder_lessons "${names}" PARENT_SCOPE)
endfunction()

# ladder_json(RESULT TEXT): TEXT as a JSON string.
function(ladder_json result text)
  string(REGEX REPLACE "([\\\"])" "\\\\\\1" text "${text}")
  string(REPLACE "\n" "\\n" text "${text}")
  string(REPLACE "\t" "\\t" text "${text}")
  set(${result} "\"${text}\"" PARENT_SCOPE)
endfunction()

# The list `words` as a JSON array.
function(ladder_json_array result words)
  set(items "")
  foreach(word IN LISTS words)
    ladder_json(word "${word}")
    list(APPEND items "${word}")
  endforeach()
  list(JOIN items ", " items)
  set(${result} "[${items}]" PARENT_SCOPE)
endfunction()

# Adds "KEY": VALUE to the members of a JSON object in the variable `object`.
function(ladder_json_member object key value)
  if(NOT "${${object}}" STREQUAL "")
    string(APPEND ${object} ",\n ")
  endif()
  set(${object} "${${object}}\"${key}\": ${value}" PARENT_SCOPE)
endfunction()

# Reads FOLDER/exercise.md. Sets `fault` to what is wrong with it, or else for the exercise NAME:
#   NAME_folder, _flags, _links, _needs, _least_sm       as for a lesson
#   NAME_starter                                         its own, or the solution that it comes after
#   NAME_Sort, and so on                                 the words of each fact
#   NAME_entry                                           all that it says, as members of a JSON object
function(ladder_read_exercise folder number name)
  set(fault "" PARENT_SCOPE)
  set(page "${folder}/exercise.md")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" text)
  if(NOT "${text}\n" MATCHES "^[^#]*# ([^\n]+)\n+((- [A-Z][a-z]*: [^\n]*\n)*)(.*)")
    set(fault "must begin with '# ' and a title, in UTF-8" PARENT_SCOPE)
    return()
  endif()
  set(title "${CMAKE_MATCH_1}")
  set(head "${CMAKE_MATCH_2}")
  set(text "${CMAKE_MATCH_4}")

  list(JOIN ladder_exercise_facts "|" known)
  string(REGEX REPLACE "- (${known}): [^\n]*\n" "" unknown "${head}")
  if(unknown MATCHES "^- ([A-Za-z]+):")
    set(fault "has a fact '${CMAKE_MATCH_1}', which is none of ${known}" PARENT_SCOPE)
    return()
  elseif(NOT head MATCHES "- Sort: (write the kernel|find the bug|make it fast) *\n")
    set(fault "needs a line '- Sort: write the kernel', or 'find the bug' or 'make it fast'" PARENT_SCOPE)
    return()
  endif()

  # A package for Gradescope has no solutions, so there a rung has a starter.cu like any other.
  set(starter "${folder}/starter.cu")
  ladder_head_words("${head}" After below)
  if(below AND NOT EXISTS "${starter}")
    set(starter "${${below}_folder}/solution.cu")
    if(NOT below IN_LIST ladder_exercises OR NOT EXISTS "${starter}")
      set(fault "comes after '${below}', which is no earlier exercise with a solution.cu" PARENT_SCOPE)
      return()
    endif()
  endif()
  if(NOT EXISTS "${starter}" OR NOT EXISTS "${folder}/grader.cpp")
    set(fault "needs a starter.cu and a grader.cpp beside it" PARENT_SCOPE)
    return()
  endif()

  set(facts "")
  foreach(fact IN LISTS ladder_exercise_facts)
    ladder_head_words("${head}" ${fact} ${fact})
    set(${name}_${fact} "${${fact}}" PARENT_SCOPE)
    ladder_json_array(words "${${fact}}")
    ladder_json_member(facts ${fact} "${words}")
  endforeach()
  set(flags "${Flags}")
  set(links "")
  if("-lcuda" IN_LIST flags)
    list(REMOVE_ITEM flags -lcuda)
    set(links cuda)
  endif()
  set(needs "${Needs}")
  ladder_split_off_least_sm()
  string(REGEX MATCH "[0-9]+" least_number ${least_sm})

  set(lesson "")
  set(lesson_title "")
  if(number MATCHES "^([0-9][0-9])")
    set(lesson ${ladder_lessons})
    list(FILTER lesson INCLUDE REGEX "^${CMAKE_MATCH_1}_")
    set(lesson_title "${${lesson}_title}")
  endif()

  set(entry "\"facts\": {${facts}}, \"least_sm\": ${least_number}")
  foreach(key name number folder starter title text lesson lesson_title)
    ladder_json(value "${${key}}")
    ladder_json_member(entry ${key} "${value}")
  endforeach()
  foreach(result folder starter flags links needs least_sm entry)
    set(${name}_${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Reads every exercise, and sets ladder_exercises to their names. A faulty one must not keep the
# lessons from building, so ladder_exercise_fault describes it, and the runner reports that.
macro(ladder_read_exercises)
  set(patterns "${ladder_glob_root}/exercises/*/*/exercise.md")
  if(LADDER_EXERCISES)
    ladder_escape_glob("${LADDER_EXERCISES}" private)
    list(APPEND patterns "${private}/*/exercise.md" "${private}/*/*/exercise.md")
  endif()
  # The course's come first, so that a teacher's may come after any of them.
  set(pages "")
  foreach(pattern IN LISTS patterns)
    file(GLOB found CONFIGURE_DEPENDS "${pattern}")
    list(APPEND pages ${found})
  endforeach()
  list(REMOVE_DUPLICATES pages)

  set(ladder_exercises "")
  set(ladder_exercise_fault "")
  foreach(page IN LISTS pages)
    get_filename_component(folder "${page}" DIRECTORY)
    set(fault "lies in a folder whose name is not like vector_add or 04a_vector_add")
    if(folder MATCHES "/(([0-9][0-9][a-z])_)?([a-z][a-z0-9_]*)$")
      set(name ${CMAKE_MATCH_3})
      if(name IN_LIST ladder_exercises)
        set(fault "has the name of another exercise, ${${name}_folder}")
      else()
        ladder_read_exercise("${folder}" "${CMAKE_MATCH_2}" ${name})
      endif()
    endif()
    if(fault)
      set(ladder_exercise_fault "${page} ${fault}")
    else()
      list(APPEND ladder_exercises ${name})
    endif()
  endforeach()
endmacro()
